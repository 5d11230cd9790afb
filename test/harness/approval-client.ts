import { HomeRegistry, createSubscription } from '../../src/client/home-registry.ts'
import { waitUntil } from './wait.ts'

/** A headless client of the hosts in `home`. It uses the same protocol as the TUI. */
export class ApprovalClient {
  events = []

  constructor(home, attach = true) {
    this.homes = new HomeRegistry({ home, ssh: [] }, createSubscription('cli', 'live', attach))
    this.homes.subscribe((_, event) => this.events.push(event))
    this.homes.open()
  }

  get requests() {
    return this.homes.requests.map(({ request }) => request)
  }

  get hosts() {
    return this.homes.local.runningHosts
  }

  call(method, params) {
    const reply = this.homes.local.client.call(method, params)
    // A test that does not wait for the reply may finish before it arrives.
    reply.catch(() => {})
    return reply
  }

  /** Waits for the oldest pending request that satisfies `predicate`, and returns it with its card. */
  async next(predicate = () => true) {
    const request = await waitUntil(
      () => this.requests.find(predicate),
      () => `a request, after ${JSON.stringify(this.events.slice(-2))}`,
    )
    return { ...request, ...(await this.call('card', { id: request.id })) }
  }

  allow({ id }) {
    return this.call('answer', { id, allow: true })
  }

  deny({ id }, note) {
    return this.call('answer', { id, allow: false, note })
  }

  waitForResolution({ id }) {
    return waitUntil(() => this.events.find(event => event.type === 'ended' && event.id === id))
  }

  stop() {
    this.homes.close()
  }
}
