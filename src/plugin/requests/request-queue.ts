import type { Counters, HostEvent } from '../../ipc/host-protocol.ts'
import {
  MAX_ARGUMENT_BYTES,
  MAX_PENDING_REQUESTS,
  type Answer,
  type AnswerResult,
  type Card,
  type Cause,
  type KnownRequestResolution,
  type Outcome,
  type Request,
} from '../../ipc/request.ts'
import type { CallWithRestrictions } from '../../policy/rules/evaluate-operations.ts'
import type { RuleSet } from '../../policy/rules/rule-sets.ts'
import type { AuditEntry, CallFields } from '../../store/audit-writer.ts'
import type { HostAgent } from '../dsh/host-agent.ts'

export const GUARD_ACTOR = 'guard'
export const HOST_UI = 'host-ui'

/** A request has no timeout while a terminal is attached, but a timer must keep a headless host alive. */
const MAX_TIMER_MS = 2 ** 31 - 1

export interface QueueDependencies {
  /** Returns whether the record was written. */
  record(entry: AuditEntry): boolean
  incrementCounter(counter: keyof Counters): void
  broadcast(event: HostEvent): void
  /** Whether a terminal could connect. */
  isReachable(): boolean
  getTimeoutSeconds(): number
  onUnattendedTimeout(): void
  /** Called when a request of `agent` enters or leaves the queue. */
  onChange(agent: HostAgent): void
}

export interface Submission {
  request: Request
  agent: HostAgent
  /** Whether the call would run without approval, given `grants`. */
  isCoveredBy(grants: readonly RuleSet[]): boolean
  /** Whether the call would run without approval if `rules` were saved to the policy. */
  isAllowedWith(rules: readonly string[]): boolean
  getWatchedCall(): CallWithRestrictions
  /** The audit record of type `request`. */
  auditEntry: AuditEntry
  argumentBytes: number
  signal: AbortSignal | undefined
  /** The resolution to use when `signal` aborts. */
  getAbortResolution(): KnownRequestResolution
  /** Whether the host's UI also prompts for this request. */
  isRaced: boolean
  /** Runs the git queries behind the card again. */
  reloadGitState?(): Promise<unknown>
  /** Builds the card from the current state of the files. */
  buildCard(brief?: boolean): Card
  /** Returns an updated request if its `cwd`, files or destructive effects changed since it was last listed. */
  refreshRequest(): Request | undefined
  /** The cause for which the current policy denies the request, if any. */
  getDenialCause(): Cause | undefined
}

export interface RequestHandle {
  readonly resolved: Promise<KnownRequestResolution>
  /** Marks this queue as the only approval channel, so the timeout runs while no terminal is attached. */
  enableTimeout(): void
  end(resolution: KnownRequestResolution): void
  /** Records the resolution of a raced request that a queue failure removed from this queue. */
  recordResolution(resolution: KnownRequestResolution): void
}

/** These remove a raced request from this queue, and leave the host's prompt open. */
const QUEUE_FAILURE_CAUSES: readonly (Cause | undefined)[] = [
  'unloaded',
  'unreachable',
  'unrecorded',
  'too-large',
  'too-many',
]

export const isQueueFailure = ({ cause }: KnownRequestResolution): boolean => QUEUE_FAILURE_CAUSES.includes(cause)

interface PendingRequest extends Submission {
  settle(resolution: KnownRequestResolution): void
  /** The `performance.now()` of the first `enableTimeout` call. */
  timeoutEnabledAt?: number
  timer?: NodeJS.Timeout
}

export const createUnansweredResolution = (outcome: Outcome, cause: Cause): KnownRequestResolution => ({
  outcome,
  by: GUARD_ACTOR,
  cause,
})

export const pickCallFields = ({ callId, sessionId, tool, effect, summary }: CallFields): CallFields => ({
  callId,
  sessionId,
  tool,
  effect,
  summary,
})

/** One host's pending requests. Each resolves exactly once, and as `allowed` only by an answer with its id. */
export class RequestQueue {
  private readonly deps: QueueDependencies
  private readonly pending = new Map<string, PendingRequest>()
  private terminalCount = 0
  private unattendedSince = 0
  /** A request timed out and no client has connected since, so later requests time out immediately. */
  private hasUnattendedTimeout = false
  private isClosed = false

  constructor(deps: QueueDependencies) {
    this.deps = deps
  }

  get isAttended(): boolean {
    return this.terminalCount > 0
  }

  get requests(): Request[] {
    return [...this.pending.values()].map(({ request }) => request)
  }

  get racedRequests(): Request[] {
    return [...this.pending.values()].flatMap(({ request, isRaced, timeoutEnabledAt }) =>
      isRaced && timeoutEnabledAt === undefined ? request : [],
    )
  }

  get submissions(): Submission[] {
    return [...this.pending.values()]
  }

  submit(submission: Submission): RequestHandle {
    const { request, signal } = submission
    const { promise: ended, resolve } = Promise.withResolvers<KnownRequestResolution>()
    const interrupt = () => this.end(request.id, submission.getAbortResolution())
    const entry: PendingRequest = {
      ...submission,
      settle: resolution => {
        signal?.removeEventListener('abort', interrupt)
        resolve(resolution)
      },
    }
    this.deps.incrementCounter('asked')
    const rejection = this.checkAdmission(submission, this.deps.record(submission.auditEntry))
    if (rejection) this.finish(entry, rejection)
    else {
      this.pending.set(request.id, entry)
      signal?.addEventListener('abort', interrupt)
      this.deps.broadcast({ type: 'asked', request })
      this.deps.onChange(entry.agent)
    }
    return {
      resolved: ended,
      end: resolution => void this.end(request.id, resolution),
      recordResolution: resolution => {
        this.record(request, resolution)
        this.deps.incrementCounter(resolution.outcome)
      },
      enableTimeout: () => {
        entry.timeoutEnabledAt ??= performance.now()
        if (this.pending.has(request.id)) this.scheduleTimeout(entry)
        if (entry.isRaced) this.deps.onChange(entry.agent)
      },
    }
  }

  /** Call this before the cards of `ids` are built or answered, so that they reflect the current state of git. */
  async reloadGitState(...ids: string[]): Promise<void> {
    await Promise.all(ids.map(id => this.pending.get(id)?.reloadGitState?.()))
  }

  getCard(id: string, brief?: boolean): Card | null {
    return this.pending.get(id)?.buildCard(brief) ?? null
  }

  answer({ id, allow, note, fingerprint }: Answer, by: string): AnswerResult {
    const entry = this.pending.get(id)
    if (!entry) return 'gone'
    if (!allow) return this.end(id, { outcome: 'denied', by, note: note?.trim() || undefined })
    if (this.endIfDenied(entry)) return 'gone'
    const refreshedRequest = entry.refreshRequest()
    if (refreshedRequest) entry.request = refreshedRequest
    // A client that sends no `fingerprint` has seen only the list entry, not the card.
    if (fingerprint === undefined ? refreshedRequest : fingerprint !== entry.buildCard().fingerprint) {
      if (refreshedRequest) this.deps.broadcast({ type: 'asked', request: refreshedRequest })
      return 'changed'
    }
    return this.end(id, { outcome: 'allowed', by })
  }

  /** Returns the function to call when the client disconnects. */
  registerClient(attach: boolean): () => void {
    this.hasUnattendedTimeout = false
    if (!attach) return () => {}
    this.setTerminalCount(this.terminalCount + 1)
    return () => this.setTerminalCount(this.terminalCount - 1)
  }

  /** Re-evaluates each pending request, and denies those that the current policy no longer permits. */
  reevaluatePending(): void {
    for (const entry of this.pending.values()) if (!this.endIfDenied(entry)) this.scheduleTimeout(entry)
  }

  cancelMatching(predicate: (request: Request) => boolean, resolution: KnownRequestResolution): void {
    for (const request of this.requests.filter(predicate)) this.end(request.id, resolution)
  }

  close(): void {
    this.isClosed = true
    for (const id of this.pending.keys()) this.end(id, createUnansweredResolution('denied', 'unloaded'))
  }

  private checkAdmission({ signal, argumentBytes }: Submission, recorded: boolean): KnownRequestResolution | undefined {
    if (signal?.aborted) return createUnansweredResolution('cancelled', 'interrupted')
    if (this.isClosed) return createUnansweredResolution('denied', 'unloaded')
    if (!recorded) return createUnansweredResolution('failed', 'unrecorded')
    if (argumentBytes > MAX_ARGUMENT_BYTES) return createUnansweredResolution('failed', 'too-large')
    if (this.pending.size >= MAX_PENDING_REQUESTS) return createUnansweredResolution('failed', 'too-many')
    if (!this.isAttended && !this.deps.isReachable()) return createUnansweredResolution('failed', 'unreachable')
    return undefined
  }

  private endIfDenied({ request, getDenialCause: denialReason }: PendingRequest): boolean {
    const cause = denialReason()
    if (cause) this.end(request.id, createUnansweredResolution('denied', cause))
    return cause !== undefined
  }

  private setTerminalCount(count: number): void {
    const { isAttended } = this
    this.terminalCount = count
    if (isAttended === this.isAttended) return
    this.unattendedSince = performance.now()
    for (const entry of this.pending.values()) this.scheduleTimeout(entry)
  }

  private scheduleTimeout(entry: PendingRequest): void {
    clearTimeout(entry.timer)
    if (entry.timeoutEnabledAt === undefined) return
    if (this.isAttended) {
      entry.timer = setTimeout(() => this.scheduleTimeout(entry), MAX_TIMER_MS)
      return
    }
    const expire = () => {
      this.hasUnattendedTimeout = true
      this.deps.onUnattendedTimeout()
      this.end(entry.request.id, createUnansweredResolution('timed-out', 'unattended'))
    }
    const deadline = Math.max(entry.timeoutEnabledAt, this.unattendedSince) + this.deps.getTimeoutSeconds() * 1000
    const remainingMs = deadline - performance.now()
    if (this.hasUnattendedTimeout || remainingMs <= 0) expire()
    else entry.timer = setTimeout(expire, remainingMs)
  }

  private end(id: string, resolution: KnownRequestResolution): AnswerResult {
    const entry = this.pending.get(id)
    if (!entry) return 'gone'
    this.pending.delete(id)
    clearTimeout(entry.timer)
    const final = this.finish(entry, resolution)
    this.deps.broadcast({ type: 'ended', id, ...final })
    this.deps.onChange(entry.agent)
    return final.outcome
  }

  private finish(entry: PendingRequest, resolution: KnownRequestResolution): KnownRequestResolution {
    if (!entry.isRaced || !isQueueFailure(resolution)) {
      // An audit log failure does not override an answer from the host's UI.
      if (!this.record(entry.request, resolution) && resolution.outcome === 'allowed' && resolution.by !== HOST_UI) {
        return this.finish(entry, createUnansweredResolution('failed', 'unrecorded'))
      }
      this.deps.incrementCounter(resolution.outcome)
    }
    entry.settle(resolution)
    return resolution
  }

  private record(request: Request, resolution: KnownRequestResolution): boolean {
    return this.deps.record({ type: 'answer', requestId: request.id, ...pickCallFields(request), ...resolution })
  }
}
