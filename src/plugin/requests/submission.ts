import { hash, randomBytes } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { maskAndTruncate } from '../../base/secrets.ts'
import { resolveLinkTarget } from '../../base/links.ts'
import { containsPath } from '../../base/paths.ts'
import type { ProposedEdit } from '../../calls/patch-format.ts'
import { getSyntaxSpans } from '../../calls/shell/outline.ts'
import type { Card, Request } from '../../ipc/request.ts'
import type { PolicyDecision } from '../../policy/evaluate-policy.ts'
import { findProjectRoot } from '../../policy/project-scope.ts'
import type { RuleOverrides } from '../../policy/rules/rule-overrides.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import { getCallMetadata, resolveEditTargets } from './call-metadata.ts'
import { computeEditDiff, readTarget, type TargetFile } from './file-change.ts'
import { createUnansweredResolution, type Submission } from './request-queue.ts'

/** A timer can fire a little before the clock says that it is due. */
const TIMER_TOLERANCE_MS = 20
const MAX_LOGGED_REASON_LENGTH = 4000

/** Why approval is required. These fields are written to the audit log. */
export type RequestCause = Pick<Card, 'reason' | 'sandbox' | 'askRule' | 'offRule'>

/** The card fields that help the user to decide. */
export type CardDetails = Pick<
  Card,
  'parts' | 'marks' | 'stakes' | 'proposals' | 'choices' | 'deniedAt' | 'unconfined' | 'untrusted'
>

/** The agent chain, program and current working directory of `call`. */
export function getCallOrigin(call: HostCall, agent: HostAgent): Pick<Card, 'chain' | 'folder' | 'program'> {
  const path = resolveLinkTarget(call.directory)
  return {
    chain: agent.chain.map(({ role, assignment }) => ({ role, assignment })),
    program: call.program && String(call.program.fields.code),
    folder: { path, outside: !containsPath(agent.directories.workspace, path), unknown: call.isPersistentShell },
  }
}

/** The fields of `metadata` that a request list shows. */
export function toListFields(metadata: ReturnType<typeof getCallMetadata>) {
  const {
    arguments: _arguments,
    files: _files,
    program: _program,
    workspace,
    rootSessionId: _root,
    ...listed
  } = metadata
  return { ...listed, project: workspace && findProjectRoot(workspace) }
}

/** The checks with which a grant or a saved rule is tested against a request. */
export const createOverrideChecks = (
  evaluate: (overrides: RuleOverrides) => PolicyDecision,
): Pick<Submission, 'isCoveredBy' | 'isAllowedWith'> => ({
  isCoveredBy: grants => evaluate({ grants }).verdict === 'allow',
  isAllowedWith: savedRules => evaluate({ savedRules }).verdict === 'allow',
})

/** Returns a function that builds the card of `call` from the current state of the files. */
function createCardBuilder(
  call: HostCall,
  agent: HostAgent,
  requestCause: RequestCause,
  getDetails: () => CardDetails,
): Submission['buildCard'] {
  const { commandKey, edits, shownKeys } = call.presentation
  const isBash = commandKey === 'command' && call.tool !== 'pwsh'
  // A weak reference, because a diff can be megabytes and most cards are requested only once.
  let cachedCardRef: WeakRef<Card> | undefined
  return brief => {
    const card: Card = {
      ...requestCause,
      ...getDetails(),
      arguments: call.arguments,
      ...getCallOrigin(call, agent),
      commandKey,
      files: resolveEditTargets(call),
      shownKeys: [...shownKeys, ...(requestCause.sandbox ? ['sandbox_permissions', 'justification'] : [])],
      fingerprint: '',
    }
    if (brief) return card
    const targets = card.files.map(file => readTarget(file.path))
    const sources = card.files.map(({ movedFrom }) => movedFrom && readTarget(movedFrom.path))
    card.fingerprint = hash('sha256', JSON.stringify([card.folder?.path, card.files, targets, sources, card.stakes]))
    const cachedCard = cachedCardRef?.deref()
    if (cachedCard?.fingerprint === card.fingerprint) return cachedCard
    card.files = card.files.map((file, index) => ({
      ...file,
      ...computeEditDiff(edits[index] as ProposedEdit, targets[index] as TargetFile),
    }))
    if (isBash) card.outline = getSyntaxSpans(String(call.fields.command))
    cachedCardRef = new WeakRef(card)
    return card
  }
}

export function createSubmission(
  call: HostCall,
  agent: HostAgent,
  requestCause: RequestCause,
  getDetails: () => CardDetails,
): Omit<Submission, 'signal' | 'isRaced' | 'getDenialCause' | 'isCoveredBy' | 'isAllowedWith' | 'getWatchedCall'> {
  const id = randomBytes(5).toString('hex')
  const createdAt = Date.now()
  let [metadata, details] = [getCallMetadata(call), getDetails()]
  const buildRequest = (): Request => {
    const groups = [...new Set(details.marks?.map(mark => mark.group))]
    const markedAs = groups.length > 0 ? groups : undefined
    return {
      id,
      createdAt,
      expiresAt: call.deadline,
      ...toListFields(metadata),
      widensTo: requestCause.sandbox?.to,
      markedAs,
    }
  }
  return {
    request: buildRequest(),
    auditEntry: {
      type: 'request',
      requestId: id,
      ...metadata,
      ...requestCause,
      reason: requestCause.reason && maskAndTruncate(requestCause.reason, MAX_LOGGED_REASON_LENGTH),
    },
    agent,
    argumentBytes: Buffer.byteLength(JSON.stringify(call.arguments) ?? ''),
    buildCard: createCardBuilder(call, agent, requestCause, getDetails),
    refreshRequest: () => {
      const listed = [metadata.cwd, metadata.files, details.stakes]
      ;[metadata, details] = [getCallMetadata(call), getDetails()]
      return isDeepStrictEqual(listed, [metadata.cwd, metadata.files, details.stakes]) ? undefined : buildRequest()
    },
    getAbortResolution: () => {
      if (!call.program || call.program.signal.aborted) return createUnansweredResolution('cancelled', 'interrupted')
      return Date.now() >= (call.deadline ?? Infinity) - TIMER_TOLERANCE_MS
        ? createUnansweredResolution('timed-out', 'program-timeout')
        : createUnansweredResolution('cancelled', 'program-ended')
    },
  }
}
