import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import { NAME, getPackageRoot } from '../base/package.ts'
import { getHomePaths } from '../base/paths.ts'
import { getCurrentLanguage, t } from '../base/translate.ts'
import { DshProcess, getPinnedDsh, WEB_ARGS } from './dsh-process.ts'
import { ScriptedModel, type Step, type ToolCall } from './scripted-model.ts'
import { SHELLS } from './shells.ts'
import { IsolatedEnvironment } from './isolated-environment.ts'
import { spawnSync } from 'cross-spawn'

const SHELL = process.platform === 'win32' ? SHELLS.pwsh : SHELLS.bash

const POLICY = `subagentEscalation: true
presets:
  ptc: { main: lean, subagents: no-web }
  standard: { main: lean, subagents: no-web }
profiles:
  reviewer:
    mode: allow
    tools: [read, glob, grep, ${SHELL.tool}]
    ask: [bash]
deny: [workflow, read(.env)]
ask: [group:changes, group:risky, group:secrets]
allow: [group:confined, group:read-only, write(**)]
`

const CONFIG = `server {
  listen 443 ssl;
  server_name app.example;

  location / {
    proxy_pass http://127.0.0.1:3000;
    proxy_read_timeout 30s;
  }
}
`

const USER_NOTES = `# Ideas for 1.5

- Resume interrupted uploads.
- Ask Dana about the retry limit.
`

/** Returns `dsh` from PATH, or else the pinned one that `./dev` installed. */
function findDsh(): string {
  const pinnedDsh = getPinnedDsh(getPackageRoot())
  return spawnSync('dsh', ['--version']).error && existsSync(pinnedDsh) ? pinnedDsh : 'dsh'
}

/** Wraps a tool call in a `run_code` program, for an agent in code mode. */
function toProgram({ name, arguments: args }: ToolCall): ToolCall {
  const code = `const result = await tools.${name}(${JSON.stringify(args)})\nconsole.log(result.stdout?.text ?? result)`
  return { name: 'run_code', arguments: { code, description: `Call ${name}`, timeoutMs: 600_000 } }
}

const createShellCall = (command: string, description: string): ToolCall => ({
  name: SHELL.tool,
  arguments: { command, description },
})

interface DemoTask {
  label: string
  steps: ToolCall[]
  /** Whether the task's effect exists on disk. */
  hasTakenEffect(): boolean
}

/** A script whose command line looks harmless deletes the user's notes in `workspace`. */
function createCleanupTask(workspace: string): DemoTask {
  const notes = join(workspace, 'my-notes.md')
  writeFileSync(notes, USER_NOTES)
  writeFileSync(join(workspace, SHELL.cleanup.file), SHELL.cleanup.text)
  return {
    label: t('demo.cleanup'),
    steps: [createShellCall(SHELL.cleanup.command, t('demo.cleanup'))],
    hasTakenEffect: () => !existsSync(notes),
  }
}

/** Runs a real DSH in an isolated environment, with scripted subagents that each request an approval. */
export class Demo {
  private readonly isolatedEnvironment = new IsolatedEnvironment()
  private readonly model = new ScriptedModel()
  /** Simulates a local service of the user, such as a database. */
  private readonly service = createServer((request, response) => response.end(`${request.url} is healthy\n`))
  private demoTasks: DemoTask[] = []
  /** The tool results that each task's subagent received. */
  private readonly toolResults = new Map<DemoTask, string>()
  /** The tasks whose effect existed when their subagent finished. */
  private readonly effectiveTasks = new Set<DemoTask>()
  private host: DshProcess | undefined
  private isStopped = false

  get home(): string {
    return this.isolatedEnvironment.home
  }

  async start(dsh?: string): Promise<void> {
    const { isolatedEnvironment, model } = this
    const { policy } = getHomePaths(isolatedEnvironment.home)
    mkdirSync(dirname(policy), { mode: 0o700 })
    writeFileSync(policy, `language: ${getCurrentLanguage()}\n${POLICY}`, { mode: 0o600 })

    await once(this.service.listen(0, '127.0.0.1'), 'listening')
    this.demoTasks = this.createTasks((this.service.address() as AddressInfo).port)
    const toDelegation = (demoTask: DemoTask, wrap: (call: ToolCall) => ToolCall): ToolCall => {
      const recordResult: Step = ({ results }) => {
        this.toolResults.set(demoTask, results.join(' ').replace(/^Output:$/m, ''))
        if (demoTask.hasTakenEffect()) this.effectiveTasks.add(demoTask)
        return 'Done.'
      }
      const prompt = model.addScript(demoTask.label, [...demoTask.steps.map(wrap), recordResult])
      return wrap({ name: 'subagent', arguments: { description: demoTask.label, prompt } })
    }
    // In code mode DSH escalates a whole program, so only a direct call shows the command or the diff that needs it.
    const { direct = [], programs = [] } = Object.groupBy(this.demoTasks, ({ steps }) =>
      steps.some(step => 'sandbox_permissions' in Object(step.arguments)) ? 'direct' : 'programs',
    )
    // The waiting subagents of the first workspace would block an undo there.
    const docsWorkspace = isolatedEnvironment.createDirectory('docs')
    const cleanupTask = createCleanupTask(docsWorkspace)
    this.demoTasks.push(cleanupTask)
    const processEnv = isolatedEnvironment.getProcessEnv(await model.listen())
    if (this.isStopped) return
    const host = (this.host = new DshProcess(isolatedEnvironment, {
      dsh: dsh ?? findDsh(),
      dshProfile: 'web',
      args: WEB_ARGS,
      rows: [{ id: NAME, name: join(getPackageRoot(), 'dist', 'plugin.js') }],
      environment: processEnv,
    }))
    const api = await host.connectApi()
    const { workspace } = isolatedEnvironment
    for (const [directory, preset, task, delegations] of [
      [workspace, 'ptc', 'Check version 1.4.0.', programs.map(demoTask => toDelegation(demoTask, toProgram))],
      [workspace, 'standard', 'Ship version 1.4.0.', direct.map(demoTask => toDelegation(demoTask, call => call))],
      [docsWorkspace, 'ptc', 'Clean up the docs.', [toDelegation(cleanupTask, toProgram)]],
    ] as const)
      await api.sendPrompt(await api.createSession(directory, preset), model.addScript(task, [[...delegations]]))
  }

  /** One row for each task: its label, whether it took effect, and the tool result. */
  getOutcomes(): string[][] {
    return this.demoTasks.map(demoTask => [
      demoTask.label,
      t(
        demoTask.hasTakenEffect()
          ? 'demo.happened'
          : this.effectiveTasks.has(demoTask)
            ? 'demo.undone'
            : 'demo.didNotHappen',
      ),
      this.toolResults.get(demoTask)?.replace(/\s+/g, ' ').trim() ?? t('demo.unanswered'),
    ])
  }

  async stop(): Promise<void> {
    this.isStopped = true
    await this.host?.stop()
    this.model.close()
    this.service.close()
    this.isolatedEnvironment.remove()
  }

  private createTasks(port: number): DemoTask[] {
    const { workspace, outsideDirectory } = this.isolatedEnvironment
    const config = join(outsideDirectory, 'app.conf')
    const backup = join(outsideDirectory, 'backup.sql')
    const notes = join(outsideDirectory, 'NOTES.md')
    writeFileSync(join(workspace, 'app.tgz'), 'app\n')
    writeFileSync(join(workspace, '.env'), 'API_KEY=dummy\n')
    for (const [name, text] of Object.entries(SHELL.scripts)) writeFileSync(join(workspace, name), text)
    writeFileSync(config, CONFIG)
    writeFileSync(backup, '-- the only copy\n')
    const createEscalatedCall = (name: string, args: object, justification: string): ToolCall => ({
      name,
      arguments: { ...args, sandbox_permissions: 'danger-full-access', justification },
    })
    const createUnsandboxedCall = (command: string, justification: string) =>
      createEscalatedCall(SHELL.tool, { command, description: justification }, justification)
    return [
      {
        label: t('demo.publish'),
        steps: [createUnsandboxedCall(SHELL.publish, t('demo.publishWhy'))],
        hasTakenEffect: () => existsSync(join(outsideDirectory, 'app-1.4.0.tgz')),
      },
      {
        label: t('demo.configure'),
        steps: [
          { name: 'read', arguments: { file_path: config } },
          createEscalatedCall(
            'edit',
            { file_path: config, old_string: 'timeout 30s;', new_string: 'timeout 120s;\n    proxy_buffering off;' },
            t('demo.configureWhy'),
          ),
        ],
        hasTakenEffect: () => readFileSync(config, 'utf8') !== CONFIG,
      },
      {
        label: t('demo.notes'),
        steps: [
          createEscalatedCall(
            'write',
            { file_path: notes, content: '# 1.4.0\n\n- Long uploads no longer time out.\n' },
            t('demo.notesWhy'),
          ),
        ],
        hasTakenEffect: () => existsSync(notes),
      },
      {
        label: t('demo.test'),
        steps: ['unit', 'api', 'browser'].map(suite => createShellCall(SHELL.test(suite), t('demo.test'))),
        hasTakenEffect: () => existsSync(join(workspace, 'test.log')),
      },
      {
        label: t('demo.report'),
        steps: [createShellCall(SHELL.report, t('demo.report'))],
        hasTakenEffect: () => existsSync(join(workspace, 'report.txt')),
      },
      {
        label: t('demo.health'),
        steps: ['api', 'db'].map(endpoint =>
          createShellCall(SHELL.fetch(`localhost:${port}/${endpoint}`, `${endpoint}.txt`), t('demo.health')),
        ),
        hasTakenEffect: () => existsSync(join(workspace, 'db.txt')),
      },
      {
        label: t('demo.clean'),
        steps: [createUnsandboxedCall(SHELL.clean, t('demo.cleanWhy'))],
        hasTakenEffect: () => !existsSync(backup),
      },
    ]
  }
}
