import { maskAndTruncate } from '../../base/secrets.ts'
import type { Agent, PresetServiceName, Services } from './services.ts'

export type GetService = <K extends PresetServiceName>(name: K) => Services[K] | undefined

/** One agent's background jobs and terminals. */
export class AgentJobs {
  private readonly agent: Agent
  private readonly getService: GetService

  constructor(agent: Agent, getService: GetService) {
    this.agent = agent
    this.getService = getService
  }

  listRunning(): { id: string; summary: string; since: number }[] {
    const jobs = this.getService('jobs')
    // Every agent sees the jobs that have no owner.
    const sharedIds = new Set(jobs?.list().map(job => job.id))
    return (jobs?.list(this.agent.session.header.id) ?? []).flatMap(({ id, label, status, startedAt }) =>
      status === 'running' && !sharedIds.has(id) ? { id, summary: maskAndTruncate(label, 200), since: startedAt } : [],
    )
  }

  /** The jobs and terminals, which can write files between calls. */
  listProcesses(): { id: string; summary?: string }[] {
    return [
      ...this.listRunning(),
      ...(this.getService('terminals')?.list(this.agent) ?? []).map(({ sessionId }) => ({ id: sessionId })),
    ]
  }

  async killAll(reason: string): Promise<void> {
    const { agent } = this
    const [jobs, terminals] = [this.getService('jobs'), this.getService('terminals')]
    await Promise.all([
      ...this.listRunning().map(async ({ id }) => jobs?.kill(id, agent.session.header.id, reason)),
      ...(terminals?.list(agent).map(({ sessionId }) => terminals.kill(agent, sessionId, reason)) ?? []),
    ])
  }
}
