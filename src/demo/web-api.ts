import { randomUUID } from 'node:crypto'
import { UserFacingError } from '../base/user-facing-error.ts'

/** The API that a web host serves to its browser UI. */
export class WebApi {
  readonly origin: string
  /** The login cookie that the host's printed address sets. */
  readonly cookie: string

  /** `address` is the login URL that the host printed. */
  static async connect(address: string): Promise<WebApi> {
    const { origin } = new URL(address)
    const login = await fetch(address, { redirect: 'manual', headers: { connection: 'close' } })
    return new WebApi(
      origin,
      login.headers
        .getSetCookie()
        .map(cookie => cookie.split(';')[0])
        .join('; '),
    )
  }

  private constructor(origin: string, cookie: string) {
    this.origin = origin
    this.cookie = cookie
  }

  async call<T>(method: string, payload: object): Promise<T> {
    const response = await fetch(`${this.origin}/api/${method}`, {
      method: 'POST',
      // On a busy machine, the server can close an idle connection just as it is reused.
      headers: { 'content-type': 'application/json', cookie: this.cookie, connection: 'close' },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
    const text = await response.text()
    const { result } = (response.ok ? JSON.parse(text) : {}) as { result?: { ok: boolean; value: T } }
    if (!result?.ok) throw new UserFacingError('demo.dshFailed', { output: `${method}: ${text}` })
    return result.value
  }

  /** Calls a method of sessions, such as `create` or `cancel`. */
  callSessionMethod<T>(method: string, request: object): Promise<T> {
    return this.call(`session/${method}`, { args: { request } })
  }

  async createSession(cwd: string, agentPreset: string): Promise<string> {
    return (await this.callSessionMethod<{ sessionId: string }>('create', { cwd, agentPreset })).sessionId
  }

  async sendPrompt(sessionId: string, text: string): Promise<void> {
    await this.callSessionMethod('prompt', {
      sessionId,
      requestId: randomUUID(),
      mode: 'queue',
      content: [{ type: 'text', text }],
    })
  }
}
