import type { DshContext, SandboxPolicy, Session } from './services.ts'

export type ApprovalPolicy = 'ask' | 'never'

/** DSH's own approval and sandbox settings for one agent. */
export class AgentPermissions {
  private readonly context: DshContext
  private readonly session: Session

  constructor(context: DshContext, session: Session) {
    this.context = context
    this.session = session
  }

  /** Undefined on a host with no approval service. */
  get approvalPolicy(): ApprovalPolicy | undefined {
    const approval = this.context.get('approval')
    if (!approval) return undefined
    return (approval.overrideOf(this.session) ?? approval.config.policy ?? 'ask') === 'ask' ? 'ask' : 'never'
  }

  setApprovalPolicy(policy: ApprovalPolicy): void {
    if ((this.approvalPolicy ?? policy) !== policy) this.session.append('approval/policy', { policy })
  }

  /** With `programToken`, the sandbox of that program's nested calls. Undefined if DSH has no sandbox service. */
  getSandbox(programToken?: symbol): SandboxPolicy | undefined {
    return this.context.get('sandboxPolicy')?.resolve({ session: this.session, parent: programToken })
  }

  /** DSH's Auto review fails every call to a tool that the request does not list. */
  get isAutoReviewed(): boolean {
    return this.context.get('permissionPresets')?.current(this.session) === 'auto'
  }
}
