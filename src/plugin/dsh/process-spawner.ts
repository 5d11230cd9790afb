import { AsyncLocalStorage } from 'node:async_hooks'
import type { DshContext, Spawned, SpawnSpec } from './services.ts'

/** Replaces a process's `argv`, with callbacks for its start and exit. If it throws, the spawn fails. */
export type SpawnRewriter = (
  argv: readonly string[],
  cwd: string,
) => { argv: readonly string[]; started?(process: Spawned): void; onExit?(): void }

/**
 * Intercepts the processes that tool calls spawn. DSH has no event for that, so `spawn` and `spawnTerminal` are
 * wrapped, and `AsyncLocalStorage` passes each call's `SpawnRewriter` to them.
 */
export class ProcessSpawner {
  private readonly context: DshContext
  private readonly current = new AsyncLocalStorage<SpawnRewriter | undefined>()

  constructor(context: DshContext) {
    this.context = context
    context.inject(
      ['subprocess'],
      inner => void inner.effect(() => this.wrapSpawnMethods(inner.subprocess), 'confinement'),
    )
  }

  /** Applies `rewrite`, in place of an enclosing call's, to every process that `action` spawns. */
  runWithRewriter<T>(rewrite: SpawnRewriter | undefined, action: () => T): T {
    return rewrite || this.current.getStore() ? this.current.run(rewrite, action) : action()
  }

  /** Whether the code of `run_code` runs in a process, and not inside the host. */
  get runsPrograms(): boolean {
    return this.context.get('ptcRuntime')?.sandboxMode !== undefined
  }

  /** Runs `command` in DSH's own shell and returns its stdout. Undefined where only presets have a shell. */
  async runShellCommand(command: string, rewrite: SpawnRewriter): Promise<string | undefined> {
    const shell = this.context.get('shell')
    const result = await this.runWithRewriter(rewrite, async () =>
      (await shell?.execute(shell.resolve({ command })))?.result(),
    )
    return result?.stdout.text
  }

  private wrapSpawnMethods(service: object): () => void {
    const target = Reflect.get(service, Symbol.for('cordis.original')) ?? service
    const { current } = this
    const restorers = ['spawn', 'spawnTerminal'].map(name => {
      const [method, ownDescriptor] = [target[name], Object.getOwnPropertyDescriptor(target, name)]
      function wrapper(this: unknown, spec: SpawnSpec, ...rest: unknown[]) {
        const { argv, started: onStart, onExit } = current.getStore()?.(spec.argv, spec.cwd) ?? {}
        let handle: Spawned | Promise<Spawned> | undefined
        try {
          return (handle = method.call(this, argv ? { ...spec, argv } : spec, ...rest))
        } finally {
          if (argv)
            void Promise.resolve(handle)
              .then(each => each && (onStart?.(each), each.done))
              .catch(() => {})
              .then(onExit)
        }
      }
      if (method) target[name] = wrapper
      // If another plugin has wrapped `wrapper`, it stays installed as a pass-through.
      return () =>
        target[name] === wrapper &&
        (ownDescriptor ? Object.defineProperty(target, name, ownDescriptor) : delete target[name])
    })
    return () => restorers.forEach(restore => restore())
  }
}
