import { t, translateValue } from '../../../base/translate.ts'
import { DEFAULT_GRANT_SECONDS } from '../../../ipc/grant.ts'
import type { AnswerResult, Card } from '../../../ipc/request.ts'
import type { PendingHomeRequest } from '../../../client/home-state.ts'
import { withPersistentRules } from '../../../policy/rules/rule-proposals.ts'
import { splitListItems } from '../../../policy/yaml/schema-reader.ts'
import { describeCall } from '../../../formatters/requests.ts'
import { BINDINGS, toLatinKey } from '../../input/bindings.ts'
import type { Key } from '../../input/key-reader.ts'
import { createConfirmDialog, createInputDialog, createViewerDialog } from '../../state/dialog.ts'
import type { SharedState } from '../../state/shared-state.ts'
import { BLANK, type Block } from '../../text/document.ts'
import { buildCell, createSpan } from '../../text/line.ts'
import { getMaxTextWidth } from '../../text/table.ts'

/** In the order of the keys of `dialog.for`. */
const SCOPES = ['session', 'agent', 'project', 'always'] as const
type Scope = (typeof SCOPES)[number]

export interface GrantTarget {
  shared: SharedState
  pending: PendingHomeRequest
  card: Card
  /** Calls `send`, and reports the result. */
  answer(send: () => Promise<AnswerResult>): Promise<AnswerResult>
}

interface GrantOption {
  reach: string
  rules: string[]
  /** For each scope in which the rules really cover the call, the other requests that they would allow. */
  also: Partial<Record<Scope, string[]>>
}

/** Throws if `rules` do not cover the call. */
async function previewGrantOption(
  { home, request }: PendingHomeRequest,
  { reach, rules }: Omit<GrantOption, 'also'>,
): Promise<GrantOption> {
  const params = { id: request.id, rules }
  const [session, always] = await Promise.all([
    home.client.call('previewGrant', { ...params, scope: 'session' }),
    // A host of an earlier release has no `previewAlways`.
    home.client.call('previewAlways', params).catch(() => null),
  ])
  const createFieldMatcher = (key: 'sessionId' | 'project') => (id: string) =>
    home.requests.get(id)?.request[key] === request[key]
  const project = request.project ? always?.filter(createFieldMatcher('project')) : undefined
  return {
    reach,
    rules,
    also: { session, agent: session.filter(createFieldMatcher('sessionId')), project, always: always ?? undefined },
  }
}

async function applyGrant(
  { shared, pending, card, answer }: GrantTarget,
  { rules, also: alsoByScope }: GrantOption,
  scope: Scope,
): Promise<AnswerResult> {
  const { client } = pending.home
  const { id, project } = pending.request
  const { fingerprint } = card
  const also = alsoByScope[scope] ?? []
  if (scope === 'session' || scope === 'agent')
    return answer(() => client.call('grant', { id, rules, scope, also, seconds: DEFAULT_GRANT_SECONDS, fingerprint }))
  const change = withPersistentRules(
    rules,
    scope === 'project' ? pending.home.abbreviatePath(project ?? '') : undefined,
  )
  await shared.saveConfirmed(change, t('grant.saved', { rules: rules.join(', ') }), pending.home)
  return answer(async () => {
    const result = await client.call('answer', { id, allow: true, fingerprint })
    for (const other of result === 'allowed' ? also : []) await client.call('answer', { id: other, allow: true })
    return result
  })
}

function buildGrantBlocks(
  { pending: { home, request }, card }: GrantTarget,
  options: readonly GrantOption[],
  selected: GrantOption,
  scope: Scope,
): Block[] {
  const getRuleKind = (rules: string) => (rules.includes('bash(') ? 'usual' : rules.includes('(') ? 'call' : 'tool')
  const getLabel = ({ reach, rules }: GrantOption) =>
    translateValue('reach', reach === 'usual' ? getRuleKind(rules.join()) : reach)
  const width = getMaxTextWidth(options.map(getLabel), 24) + 2
  const buildCursor = (isOn: boolean, key: unknown) => [createSpan(`${isOn ? '▸' : ' '} ${String(key)} `, 'accent')]
  const others = (selected.also[scope] ?? []).flatMap(id => home.requests.get(id)?.request ?? [])
  return [
    ...options.map((option, index): Block => ({
      text: option.rules.join('\n'),
      style: option === selected ? 'bold' : 'dim',
      prefix: [
        ...buildCursor(option === selected, index + 1),
        ...buildCell(getLabel(option), width, option === selected ? 'bold' : 'plain'),
      ],
      code: true,
    })),
    BLANK,
    ...SCOPES.flatMap((each, index): Block[] => {
      const text = t(`grant.${each}`, { path: home.abbreviatePath(request.project ?? '') })
      const prefix = buildCursor(each === scope, BINDINGS['dialog.for'].keys[index])
      return selected.also[each] ? [{ text, prefix, style: each === scope ? 'bold' : 'plain' }] : []
    }),
    BLANK,
    ...(card.sandbox
      ? [{ text: t('grant.leavesSandbox'), style: 'warn' as const, prefix: [createSpan('! ', 'warn')] }]
      : []),
    { text: t(scope === 'session' || scope === 'agent' ? 'grant.bounded' : 'suggest.excepts'), style: 'dim' },
    BLANK,
    { text: t('grant.allowsNow'), style: 'dim' },
    ...[request, ...others].map(each => ({ text: describeCall(each), prefix: [createSpan('✓ ', 'good')] })),
  ]
}

function showGrantOptions(
  target: GrantTarget,
  options: readonly GrantOption[],
  index: number,
  requestedScope: Scope,
): void {
  const selected = options.at(index % options.length) as GrantOption
  const scopes = SCOPES.filter(each => selected.also[each])
  const scope = scopes.includes(requestedScope) ? requestedScope : 'session'
  const moveBy = (step: number) => options.length > 1 && (() => showGrantOptions(target, options, index + step, scope))
  const getKeyIndex = ({ name }: Key, id: 'dialog.pick' | 'dialog.for') => BINDINGS[id].keys.indexOf(toLatinKey(name))
  target.shared.dialog = {
    ...createConfirmDialog(t('key.queue.grant'), buildGrantBlocks(target, options, selected, scope), () =>
      applyGrant(target, selected, scope),
    ),
    extraCommands: {
      'dialog.wider': moveBy(1),
      'list.down': moveBy(1),
      'list.up': moveBy(-1),
      'dialog.pick': key =>
        options[getKeyIndex(key, 'dialog.pick')] &&
        showGrantOptions(target, options, getKeyIndex(key, 'dialog.pick'), scope),
      'dialog.scope': () => showGrantOptions(target, options, index, scopes[scopes.indexOf(scope) + 1] ?? 'session'),
      'dialog.for': key => showGrantOptions(target, options, index, SCOPES[getKeyIndex(key, 'dialog.for')] ?? scope),
      'dialog.edit': () => editGrantRules(target, selected.rules, scope),
    },
  }
}

function editGrantRules(target: GrantTarget, rules: readonly string[], scope: Scope): void {
  target.shared.dialog = createInputDialog(t('key.queue.grant'), t('grant.editAbout'), rules.join(', '), async text =>
    showGrantOptions(
      target,
      [await previewGrantOption(target.pending, { reach: 'own', rules: splitListItems(text) })],
      0,
      scope,
    ),
  )
}

/** Offers the rules that cover a request, from narrow to wide, and makes a grant of the chosen ones on `y`. */
export async function openGrantDialog(target: GrantTarget): Promise<void> {
  const { shared, pending, card } = target
  const { proposals = [], choices = proposals.length > 0 ? [{ reach: 'usual', rules: proposals }] : [] } = card
  // The loading dialog captures keys that would otherwise run card commands.
  const loadingDialog = (shared.dialog = createViewerDialog(t('key.queue.grant'), [
    { text: t('common.loading'), style: 'dim' },
  ]))
  const previews = await Promise.allSettled(choices.map(choice => previewGrantOption(pending, choice)))
  if (shared.dialog !== loadingDialog) return
  shared.dialog = undefined
  const options = previews.flatMap(each => (each.status === 'fulfilled' ? each.value : []))
  const defaultIndex = options.findIndex(({ rules }) => rules.join() === proposals.join())
  if (options.length > 0) return showGrantOptions(target, options, Math.max(0, defaultIndex), 'session')
  if (previews[0]?.status === 'rejected') throw previews[0].reason
  editGrantRules(target, [], 'session')
}
