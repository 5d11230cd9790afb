import { UserFacingError } from '../../base/user-facing-error.ts'
import { createProblemError } from '../../base/problem.ts'
import type { CreateGrantParams, GrantSpec } from '../../ipc/grant.ts'
import type { AnswerResult } from '../../ipc/request.ts'
import { validateEntry } from '../../policy/parse.ts'
import { EMPTY_POLICY } from '../../policy/policy.ts'
import { createGrantRuleSet } from '../../policy/rules/rule-proposals.ts'
import { getGrantOwner, isInGrantScope, type Grants } from './grants.ts'
import type { RequestQueue, Submission } from './request-queue.ts'

const MAX_GRANTS = 1000

const isSandboxEscalation = ({ request }: Submission): boolean => request.widensTo !== undefined

/** Previews, creates and revokes grants, and answers the requests that they cover. */
export class GrantService {
  private readonly queue: RequestQueue
  private readonly grants: Grants

  constructor(queue: RequestQueue, grants: Grants) {
    this.queue = queue
    this.grants = grants
  }

  /** The ids of the other pending requests that `rules` cover. Throws if `rules` do not cover the request `id`. */
  preview({ id, rules, scope }: GrantSpec): string[] {
    const submission = this.getPendingSubmission({ id, rules })
    const call = submission.getWatchedCall()
    const ruleSets = rules.map(rule => createGrantRuleSet(call, rule, isSandboxEscalation(submission)))
    if (!submission.isCoveredBy(ruleSets)) throw new UserFacingError('grant.doesNotCover')
    const owner = getGrantOwner(submission.agent, scope)
    return this.queue.submissions.flatMap(other =>
      other !== submission && isInGrantScope(other.agent, owner, scope) && other.isCoveredBy(ruleSets)
        ? other.request.id
        : [],
    )
  }

  /** Like `preview`, for rules to be saved to the policy. Null if the request `params.id` would still need approval. */
  previewAlways(params: Omit<GrantSpec, 'scope'>): string[] | null {
    const submission = this.getPendingSubmission(params)
    if (!submission.isAllowedWith(params.rules)) return null
    return this.queue.submissions.flatMap(other =>
      other !== submission && other.isAllowedWith(params.rules) ? other.request.id : [],
    )
  }

  /** Of the other covered requests, it allows only those in `params.also`, which the user was shown. */
  createGrants(params: CreateGrantParams, by: string): AnswerResult {
    const { id, rules, scope, seconds, fingerprint, also } = params
    const submission = this.queue.submissions.find(({ request }) => request.id === id)
    if (!submission) return 'gone'
    const others = this.preview(params).filter(other => also.includes(other))
    if (this.grants.all.length + rules.length > MAX_GRANTS)
      throw new UserFacingError('grant.tooMany', { max: MAX_GRANTS })
    const call = submission.getWatchedCall()
    const result = this.queue.answer({ id, allow: true, fingerprint }, by)
    if (result !== 'allowed') return result
    for (const rule of rules)
      this.grants.add(
        submission.agent,
        call,
        { rule, scope, seconds, unsandboxed: isSandboxEscalation(submission) },
        by,
      )
    for (const other of others) this.queue.answer({ id: other, allow: true }, by)
    return result
  }

  revoke(id: string, by: string): boolean {
    return this.grants.endGrant(id, 'revoked', by)
  }

  private getPendingSubmission({ id, rules }: Omit<GrantSpec, 'scope'>): Submission {
    const submission = this.queue.submissions.find(({ request }) => request.id === id)
    if (!submission) throw new UserFacingError('queue.notWaiting', { id })
    const [problem] = rules.flatMap(rule => validateEntry(EMPTY_POLICY, rule, false) ?? [])
    if (problem) throw createProblemError(problem)
    return submission
  }
}
