// The lower section of a card: warnings, the reason for approval, and details.
import { truncateText } from '../../../base/escape.ts'
import { formatRelativeTime } from '../../../base/quantities.ts'
import { t, translateValue } from '../../../base/translate.ts'
import { REQUEST_ACCESS } from '../../../calls/tools.ts'
import { describeHost } from '../../../client/agent-tree.ts'
import type { Card, Request } from '../../../ipc/request.ts'
import type { PendingHomeRequest } from '../../../client/home-state.ts'
import { describeDestructiveEffects, joinLabels, getAgentShortName } from '../../../formatters/requests.ts'
import { describeAskRule, describeRule } from '../../../formatters/rules.ts'
import { formatCommandKeys } from '../../input/bindings.ts'
import { buildProgramBlocks, buildFieldBlocks } from '../../text/blocks.ts'
import { BLANK, type Block } from '../../text/document.ts'
import { createSpan, type Style } from '../../text/line.ts'

/** Enough characters of an operation to locate it in the call. */
export const OPERATION_EXCERPT_LENGTH = 60

/** Keeps model-supplied `text` on one line, so that it cannot spoof another field. */
export const toSingleLine = (text: string): string => text.replaceAll('\n', ' ⏎ ')

export const buildWarningBlocks = (texts: (string | false | undefined)[], style: Style = 'warn'): Block[] =>
  texts.flatMap((text): Block[] => (text ? [{ text, style, prefix: [createSpan('! ', style)] }] : []))

const getStringArgument = ({ arguments: args, commandKey }: Card, key = commandKey): string | undefined => {
  const value = commandKey === undefined ? undefined : (args as Record<string, unknown> | null)?.[key ?? '']
  return typeof value === 'string' ? value : undefined
}

export const getCardCommand = (card: Card): string | undefined => getStringArgument(card)

/** What a model says that its command is for. */
export const getCardDescription = (card: Card): string | undefined => getStringArgument(card, 'description')

/** Whether only one operation needs approval, and the call starts with it. */
export function hasSingleLeadingOperation(card: Card): boolean {
  const { parts = [], marks = [], files } = card
  const command = getCardCommand(card)
  if (command === undefined) return files.length === 1
  const texts = [...parts.filter(({ verdict }) => verdict !== 'allow'), ...marks].map(({ text }) =>
    truncateText(text, 200),
  )
  const [firstText = '', secondText] = new Set(texts)
  return secondText === undefined && command.trimStart().startsWith(firstText.split(' ', 3).join(' '))
}

export function buildCardWarningBlocks({ tool }: Request, card: Card): Block[] {
  const { folder: directory, files, sandbox, offRule, deniedAt } = card
  const impacts = describeDestructiveEffects(card).map(toSingleLine)
  const marks = [...Map.groupBy(card.marks ?? [], mark => mark.group)].map(([group, found]) =>
    hasSingleLeadingOperation(card)
      ? (group !== 'risky' || impacts.length === 0) && translateValue('mark', group)
      : `${translateValue('mark', group)}: ${found.map(mark => truncateText(toSingleLine(mark.text), OPERATION_EXCERPT_LENGTH)).join('; ')}`,
  )
  // A file's heading shows its location, so the working directory matters only for other calls.
  const workingDirectory = files.length === 0 ? directory : undefined
  return [
    ...buildWarningBlocks(
      [...marks, ...impacts, deniedAt !== undefined && t('card.deniedBefore', { ago: formatRelativeTime(deniedAt) })],
      'bad',
    ),
    ...buildWarningBlocks([
      sandbox && t('card.leavesSandbox', { from: sandbox.from, to: sandbox.to }),
      sandbox?.enforcement === 'partial' && t('card.partial'),
      tool === REQUEST_ACCESS && t('card.opens'),
      offRule && t('card.offRule', { rule: describeAskRule(offRule) }),
      workingDirectory?.outside && t('card.folderOutside', { path: toSingleLine(workingDirectory.path) }),
      workingDirectory?.unknown && t('card.folderUnknown'),
    ]),
  ]
}

/** The agent's description and the reason that approval is required. */
export function buildCardHeadBlocks({ home, request }: PendingHomeRequest, card: Card): Block[] {
  const { askRule, unconfined, untrusted, folder: directory, files, reason } = card
  const agentText = [...new Set([getCardDescription(card), reason])].filter(Boolean).join(' · ')
  const isElsewhere = directory && !directory.outside && files.length === 0 && directory.path !== request.project
  const askReasons = [
    askRule && describeAskRule(askRule),
    unconfined && !card.marks?.length && t('card.unconfined', { cause: translateValue('confinement', unconfined) }),
  ].filter(Boolean)
  return buildFieldBlocks([
    agentText !== '' && { label: t('card.says'), text: toSingleLine(agentText) },
    isElsewhere && { label: t('card.where'), text: toSingleLine(home.abbreviatePath(directory.path)) },
    askReasons.length > 0 && { label: t('card.why'), text: askReasons.join('; ') },
    card.program !== undefined && {
      label: '',
      text: t('card.fromProgram', { key: formatCommandKeys('queue.details') }),
      style: 'dim',
    },
    untrusted !== undefined && {
      label: '',
      text: t('card.untrusted', { key: formatCommandKeys('queue.trust') }),
      style: 'accent',
    },
  ])
}

/** The request's ids, its rules with their line numbers, and each operation's verdict. */
export function buildCardDetailBlocks({ home, host, request }: PendingHomeRequest, card: Card): Block[] {
  const { askRule, offRule, unconfined, sandbox, chain, folder: directory, parts = [] } = card
  const preset = request.preset !== null && t('card.preset', { preset: request.preset })
  return [
    ...buildFieldBlocks([
      {
        label: t('card.who'),
        text: toSingleLine(joinLabels(request.session, chain.map(getAgentShortName).join(' › '))),
      },
      {
        label: t('card.where'),
        text: toSingleLine(
          joinLabels(describeHost({ home, host }), directory && home.abbreviatePath(directory.path), preset),
        ),
      },
      ...[offRule, askRule].map(rule => rule && { label: t('column.rule'), text: describeRule(rule) }),
      !!unconfined && { label: '', text: t('card.unconfined', { cause: translateValue('confinement', unconfined) }) },
      sandbox && { label: '', text: t('card.writesOnly') },
      { label: t('card.id'), text: request.id },
    ]),
    BLANK,
    ...buildFieldBlocks(
      parts.map(({ text, verdict, rule }) => ({
        label: translateValue('verdict', verdict),
        text: [truncateText(toSingleLine(text), 200), rule && describeRule(rule)].filter(Boolean).join('  ← '),
      })),
    ),
    ...buildProgramBlocks(card.program),
  ]
}
