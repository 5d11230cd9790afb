import { createCallId, type JournalCall } from '../../checkpoints/journal.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { CallMetadata, LossReporter } from './loss-reporter.ts'
import type { SessionCheckpoints } from './session-checkpoints.ts'

const POLL_INTERVAL_MS = 500

interface TrackedJob {
  agent: HostAgent
  jobId: string
  checkpoints: SessionCheckpoints
  call: JournalCall
  metadata: CallMetadata
}

/** Records each job and terminal as a background call, which lasts until its process ends. */
export class JobTracker {
  private readonly losses: LossReporter
  private readonly reportError: (error: unknown) => void
  private readonly jobs = new Set<TrackedJob>()
  private timer: NodeJS.Timeout | undefined

  constructor(losses: LossReporter, reportError: (error: unknown) => void) {
    this.losses = losses
    this.reportError = reportError
  }

  /** Call this before `startingCall` ends, so that no change falls between it and the jobs that it started. */
  async trackNewJobs(
    agent: HostAgent,
    checkpoints: SessionCheckpoints,
    startingCall: JournalCall,
    metadata: CallMetadata,
  ): Promise<void> {
    for (const { id: jobId, summary } of agent.jobs.listProcesses()) {
      const isTracked = this.jobs
        .values()
        .some(job => job.agent === agent && job.jobId === jobId && job.checkpoints === checkpoints)
      if (isTracked) continue
      const call = {
        ...startingCall,
        id: createCallId(),
        summary: summary ?? startingCall.summary,
        paths: undefined,
        parent: undefined,
        isBackground: true,
      }
      this.jobs.add({ agent, jobId, checkpoints, call, metadata: { ...metadata, summary: call.summary } })
      this.timer ??= setInterval(() => this.endFinishedJobs(), POLL_INTERVAL_MS).unref()
      await checkpoints.tracker.beginCall(call)
    }
  }

  close(): void {
    this.timer = void clearInterval(this.timer)
  }

  private endFinishedJobs(): void {
    for (const job of this.jobs) {
      const { agent, jobId, checkpoints, call, metadata } = job
      const endIfFinished = async () => {
        if (checkpoints.tracker.isClosed) return void this.jobs.delete(job)
        if (agent.jobs.listProcesses().some(({ id }) => id === jobId)) return
        this.jobs.delete(job)
        this.losses.report(agent, metadata, call.id, await checkpoints.endCall(call))
      }
      endIfFinished().catch(error => (this.jobs.delete(job), this.reportError(error)))
    }
    if (this.jobs.size === 0) this.close()
  }
}
