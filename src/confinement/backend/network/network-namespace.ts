import { spawn, type ChildProcess } from 'node:child_process'
import { closeSync, openSync, readlinkSync } from 'node:fs'
import type { Server, Socket } from 'node:net'
import type { NetworkTarget } from '../../../base/addresses.ts'
import { buildHelperArgv, type HelperRequest, type HelperResponse } from './helper-process.ts'

const CREATE_NAMESPACE_ARGV = 'bwrap --dev-bind / / --unshare-user --unshare-net --cap-add CAP_NET_ADMIN'.split(' ')

const REPLY_TIMEOUT_MS = 20_000

type ResponseWithHandle = HelperResponse & { handle?: unknown }

/**
 * A network namespace with only a loopback interface. The plugin holds its file descriptors, so processes inside stay
 * reachable across restarts of the helper.
 */
export class NetworkNamespace {
  /** The PID of the helper, while it runs. */
  pid: number | undefined
  private descriptors: number[] = []
  private child: ChildProcess | undefined
  private startPromise: Promise<void> | undefined
  private readonly pendingRequests = new Map<number, (response: ResponseWithHandle) => void>()
  private lastId = 0

  /** The argv prefix that runs a command inside the namespace. */
  get nsenterArgv(): string[] {
    const [user, net] = this.descriptors.map(each => `/proc/${process.pid}/fd/${each}`)
    return ['nsenter', `--user=${user}`, `--net=${net}`, '--preserve-credentials']
  }

  /** The target of `/proc/PID/ns/net` for a process inside the namespace. */
  get name(): string {
    return readlinkSync(`/proc/self/fd/${this.descriptors[1]}`)
  }

  start(): Promise<void> {
    return (this.startPromise ??= this.spawnHelper())
  }

  listen(target: NetworkTarget): Promise<Server> {
    return this.sendRequest('listen', target)
  }

  connect(target: NetworkTarget): Promise<Socket> {
    return this.sendRequest('connect', target)
  }

  /** The helper exits when its IPC channel closes, which also happens when the host exits. */
  stopHelper(): void {
    const { child } = this
    this.child = this.startPromise = this.pid = undefined
    if (child?.connected) child.disconnect()
    for (const [id, settle] of this.pendingRequests) settle({ id, error: 'The helper process has ended.' })
  }

  close(): void {
    this.stopHelper()
    this.descriptors.splice(0).forEach(each => closeSync(each))
  }

  private async spawnHelper(): Promise<void> {
    const [program = '', ...args] = [
      ...(this.descriptors.length > 0 ? this.nsenterArgv : CREATE_NAMESPACE_ARGV),
      ...buildHelperArgv(),
    ]
    const child = (this.child = spawn(program, args, {
      cwd: '/',
      detached: true,
      env: { ...process.env, NODE_OPTIONS: '' },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    }))
    for (const event of ['error', 'disconnect']) child.on(event, () => this.child === child && this.stopHelper())
    child.on('message', (response: HelperResponse, handle) =>
      this.pendingRequests.get(response.id)?.({ ...response, handle }),
    )
    child.unref()
    child.channel?.unref()
    const { pid } = await this.waitForResponse(0)
    if (this.descriptors.length === 0)
      this.descriptors = ['user', 'net'].map(kind => openSync(`/proc/${pid}/ns/${kind}`, 'r'))
    this.pid = pid
  }

  private async sendRequest<T>(act: HelperRequest['act'], target: NetworkTarget): Promise<T> {
    await this.start()
    const request: HelperRequest = { id: ++this.lastId, act, ...target }
    this.child?.send(request)
    return (await this.waitForResponse(request.id)).handle as T
  }

  private waitForResponse(id: number): Promise<ResponseWithHandle> {
    // This timer also keeps a headless host alive.
    const timer = setTimeout(() => this.stopHelper(), REPLY_TIMEOUT_MS)
    return new Promise((resolve, reject) =>
      this.pendingRequests.set(id, response => {
        clearTimeout(timer)
        this.pendingRequests.delete(id)
        if (response.error) reject(new Error(response.error))
        else resolve(response)
      }),
    )
  }
}
