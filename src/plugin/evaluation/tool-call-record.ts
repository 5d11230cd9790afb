import { GitSnapshot } from '../../base/git.ts'
import type { CallAnalysis, SessionFileHistory } from '../../calls/operations.ts'
import type { Request } from '../../ipc/request.ts'
import type { CallEvaluation, ConfinementGuarantees, AskDecision } from '../../policy/evaluate-policy.ts'
import type { Escalation, HostCall } from '../dsh/host-call.ts'

/**
 * A call's approval state. A tool can ask again while it runs, so `approved` can lead back to `waiting`.
 *
 *     new ──▶ needsApproval ──▶ waiting ──▶ approved
 *      └───────────┴──────────────┴──────▶ refused
 */
export type ApprovalState =
  | { name: 'new' }
  /** The policy requires approval, and DSH's approval service is about to raise that request. */
  | { name: 'needsApproval'; question: AskDecision; otherPluginReason: string | undefined }
  | { name: 'waiting' }
  /** `escalation` was on the card that the user allowed, and the tool has yet to ask DSH for it. */
  | { name: 'approved'; escalation: Escalation | undefined }
  /** `feedback` replaces DSH's error, which attributes every rejection to the user. */
  | { name: 'refused'; feedback: string | undefined }

/** All the state that the plugin keeps for one tool call. */
export class ToolCallRecord {
  private static readonly records = new WeakMap<HostCall, ToolCallRecord>()

  approval: ApprovalState = { name: 'new' }
  /** The requests through which the user allowed the call. */
  readonly approvedRequests: Request[] = []
  /** What the call would do, as of the last time that it was built. See `invalidateAnalysis`. */
  analysis: CallAnalysis | undefined
  /** The results of the git queries that its evaluations have needed. */
  readonly git = new GitSnapshot()
  /** The evaluation by which DSH's final guard let the call run. */
  evaluation: CallEvaluation | undefined
  /** What the operating system will enforce for it. */
  guarantees: ConfinementGuarantees | undefined
  /** For a call that can write. `failure` is why code needs approval to run without a checkpoint. */
  checkpoint: { fileHistory: SessionFileHistory; isAvailable: boolean; failure?: string } | undefined
  /** The local or private address to which the host name of a `web_fetch` resolves. */
  privateAddress: string | undefined
  /** For a program: lines about its nested calls, which precede its result. */
  readonly notices: string[] = []

  static get(call: HostCall): ToolCallRecord {
    const record = this.records.get(call) ?? new ToolCallRecord()
    this.records.set(call, record)
    return record
  }

  get isApproved(): boolean {
    return this.approvedRequests.length > 0
  }

  /** The text that the model reads in place of a refused call's result. */
  get feedback(): string | undefined {
    return this.approval.name === 'refused' ? this.approval.feedback : undefined
  }

  /** Call this after a wait, during which files may have changed. The next evaluation reads the disk again. */
  invalidateAnalysis(): void {
    this.analysis = undefined
  }

  /** Returns the result of `compute` once the git queries that it reads have run. */
  resolveGit<T>(compute: () => T): Promise<T> {
    let round = 0
    return this.git.resolve(() => (round++ > 0 && this.invalidateAnalysis(), compute()))
  }
}
