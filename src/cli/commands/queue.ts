import { describeError } from '../../base/user-facing-error.ts'
import { formatDuration } from '../../base/quantities.ts'
import { translateMessage, t } from '../../base/translate.ts'
import type { HomeUpdate } from '../../client/home-client.ts'
import type { HomeState, PendingHomeRequest } from '../../client/home-state.ts'
import { createSubscription, type HomeRegistry } from '../../client/home-registry.ts'
import { getEmptyQueueReason } from '../../client/empty-queue-reason.ts'
import {
  describeAgent,
  describeResolution,
  describeDestructiveEffects,
  getRequestFlags,
} from '../../formatters/requests.ts'
import type { CliOptions, CommandHandler } from '../invocation.ts'
import { printLoginNotice, openAllHomes, REMOTE_CONNECT_TIMEOUT_MS, keepProcessAlive, withHomes } from '../open-home.ts'
import { JsonArrayWriter, printLine, printJsonLine, printTable, printWarning } from '../output.ts'

export const runQueueCommand: CommandHandler = invocation => {
  const { watch = false } = invocation.options
  const subscription = createSubscription('cli', watch ? 'live' : 'hosts', watch)
  return withHomes(invocation, subscription, homes => (watch ? watchRequests : listRequests)(homes, invocation.options))
}

/** Returns undefined if the request was resolved in the meantime. */
async function fetchRequestDetails({ home, host, request }: PendingHomeRequest): Promise<object | undefined> {
  const card = await home.client.call('card', { id: request.id, brief: true })
  if (!card) return undefined
  const { commandKey: _command, shownKeys: _shown, fingerprint: _fingerprint, stakes, files, ...details } = card
  const paths = files.map(({ path, outside, movedFrom }) => ({ path, outside, movedFrom }))
  return {
    ...request,
    createdAt: new Date(request.createdAt).toISOString(),
    ...details,
    atStake: describeDestructiveEffects({ stakes }),
    proposal: card.proposals ?? [],
    files: paths,
    home: home.id,
    host,
  }
}

const formatRequestRow = ({ home, request }: PendingHomeRequest): string[] => [
  request.id,
  formatDuration(Date.now() - request.createdAt),
  home.name,
  describeAgent(request),
  request.tool,
  [...getRequestFlags(request).map(flag => `[${flag}]`), request.summary].join(' '),
]

/** Fetches sequentially, since a request can be megabytes. Returns the errors of omitted requests. */
async function printRequestsAsJson(requests: readonly PendingHomeRequest[]): Promise<string[]> {
  const arrayWriter = new JsonArrayWriter()
  const failures = new Set<string>()
  for (const pending of requests) {
    const details = await fetchRequestDetails(pending).catch(error => void failures.add(describeError(error)))
    if (details) await arrayWriter.writeItem(details)
  }
  arrayWriter.end()
  return [...failures]
}

async function listRequests(homes: HomeRegistry, { json, count }: CliOptions): Promise<number> {
  await openAllHomes(homes)
  const { requests } = homes
  const problems = [...homes.problems]
  if (count) printLine(String(requests.length))
  else if (json) problems.push(...(await printRequestsAsJson(requests)))
  else if (requests.length > 0) await printTable(requests.map(formatRequestRow))
  else {
    printLine(t('empty.nothing'))
    const emptyReason = getEmptyQueueReason(homes.local)
    if (emptyReason === 'noHost' || emptyReason === 'notInstalled') printLine(t(`empty.${emptyReason}`))
    if (emptyReason === 'escalationOff') printLine(t('empty.escalationOffCommand'))
  }
  problems.forEach(printWarning)
  return problems.length > 0 ? 1 : 0
}

/** Runs until the process is terminated, and counts as an attached terminal. */
async function watchRequests(homes: HomeRegistry, { json, count }: CliOptions): Promise<number> {
  const reportedRequests = new Map<string, HomeState>()
  /** One promise chain per home keeps its events in order without delaying other homes. */
  const outputQueues = new WeakMap<HomeState, Promise<unknown>>()
  let printedCount: number | undefined

  const emitEvent = (home: HomeState, event: string, getFields: () => object | Promise<object>, text: string) => {
    const writeEvent = async () =>
      json ? printJsonLine({ event, home: home.id, ...(await getFields()) }) : printLine(text)
    if (!count) outputQueues.set(home, (outputQueues.get(home) ?? Promise.resolve()).then(writeEvent))
  }
  const handleUpdate = (home: HomeState, update: HomeUpdate) => {
    if (update.type === 'asked' && !reportedRequests.has(update.request.id)) {
      const pending = { home, host: update.host, request: update.request }
      reportedRequests.set(update.request.id, home)
      const getFields = async () => (await fetchRequestDetails(pending).catch(() => undefined)) ?? update.request
      emitEvent(home, 'asked', getFields, formatRequestRow(pending).join('  '))
    } else if (update.type === 'ended') {
      const { type, ...resolution } = update
      reportedRequests.delete(update.id)
      emitEvent(home, type, () => resolution, `${update.id}  ${describeResolution(update)}`)
    } else if (update.type === 'missed')
      emitEvent(home, 'missed', () => ({ count: update.count }), t('queue.missed', update))
    else if (update.type === 'link' && update.link.state === 'down') printWarning(translateMessage(update.link.problem))
    else if (update.type === 'host' && update.host.link === 'unusable')
      printWarning(translateMessage(update.host.problem))

    if (update.type !== 'hostGone' && update.type !== 'link') return
    for (const [id, owner] of reportedRequests) {
      if (owner !== home || home.requests.has(id)) continue
      reportedRequests.delete(id)
      emitEvent(home, 'gone', () => ({ id }), `${id}  ${t('queue.gone')}`)
    }
  }
  const printCountIfChanged = () => {
    const currentCount = homes.pendingCount
    if (count && currentCount !== printedCount) printLine(String((printedCount = currentCount)))
  }

  homes.subscribe(handleUpdate)
  homes.open()
  await homes.waitUntilOpen(homes.local)
  homes.subscribe(printCountIfChanged)
  printCountIfChanged()
  await homes.logInToRemotes(REMOTE_CONNECT_TIMEOUT_MS, printLoginNotice)
  return new Promise(keepProcessAlive)
}
