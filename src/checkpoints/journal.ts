// A journal is a file of JSON lines with one writer. It records which call changed which file, from what to what.
import { randomBytes } from 'node:crypto'
import { appendFileSync, constants, mkdirSync, rmSync, utimes, writeFileSync } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import * as v from 'valibot'
import { lstatPath } from '../base/file-stats.ts'
import { getErrorCode } from '../base/user-facing-error.ts'
import { fileChangeSchema } from './file-version.ts'
import type { ObjectStore } from './object-store.ts'

export const FORMAT_VERSION = 1
/** An open journal's mtime is updated this often, and so tells when its writer died. */
export const HEARTBEAT_MS = 1000

const optionalString = v.optional(v.string())

const callSchema = v.object({
  /** Also names the checkpoint before this call. */
  id: v.string(),
  /** The session of the main agent. */
  session: v.string(),
  title: optionalString,
  /** A subagent's assignment. */
  agent: optionalString,
  tool: v.string(),
  summary: v.string(),
  /** The only paths that a file tool can change. */
  paths: v.optional(v.array(v.string())),
  /** The id of the program that made this call. */
  parent: optionalString,
  /** It runs beside the user's own work, as a job does, so its changes are uncertain. */
  isBackground: v.optional(v.boolean()),
  /** For an undo, the session whose changes it reverts. */
  undoes: optionalString,
})
export type JournalCall = v.InferOutput<typeof callSchema>

const headerSchema = v.object({ version: v.literal(FORMAT_VERSION), workspace: v.string(), pid: v.number() })

const recordSchema = v.variant('type', [
  /** `id` is that of a saved `Baseline`. `unsaved` repeats its paths that have no copy. */
  v.object({ type: v.literal('baseline'), at: v.number(), id: v.string(), unsaved: v.array(fileChangeSchema) }),
  v.object({ type: v.literal('start'), at: v.number(), call: callSchema }),
  /** `calls` are those that may have made the changes. It is empty for changes between calls. */
  v.object({
    type: v.literal('changes'),
    at: v.number(),
    calls: v.array(v.string()),
    files: v.array(fileChangeSchema),
  }),
  /** `lost` are the user's files that the call deleted or overwrote. */
  v.object({
    type: v.literal('end'),
    at: v.number(),
    id: v.string(),
    lost: v.optional(v.array(v.string())),
    isInterrupted: v.optional(v.boolean()),
  }),
])
export type JournalRecord = v.InferOutput<typeof recordSchema>

export interface Journal {
  path: string
  /** Undefined if the header is damaged, or of a later format version. */
  workspace: string | undefined
  records: JournalRecord[]
  modifiedAt: number
  /** Its writer still has it open. */
  isOpen: boolean
}

const openPaths = new Set<string>()

export const createCallId = (): string => randomBytes(4).toString('hex')

/** Fails if `path` was deleted. The leading newline ends a line that a full disk or a kill has cut short. */
export function appendRecords(path: string, records: readonly JournalRecord[]): void {
  const flag = (constants.O_WRONLY | constants.O_APPEND) as unknown as string
  if (records.length > 0) appendFileSync(path, records.map(record => `\n${JSON.stringify(record)}`).join(''), { flag })
}

/** Creates a journal, which counts as open until `close` is called or the process exits. */
export function createJournal(store: ObjectStore, workspace: string): { path: string; close(): void } {
  const directory = join(store.directory, 'journals')
  const path = join(directory, `${Date.now()}-${createCallId()}.jsonl`)
  mkdirSync(directory, { recursive: true, mode: 0o700 })
  try {
    writeFileSync(path, JSON.stringify({ version: FORMAT_VERSION, workspace, pid: process.pid }), { mode: 0o600 })
  } catch (error) {
    rmSync(path, { force: true })
    throw error
  }
  openPaths.add(path)
  const timer = setInterval(() => utimes(path, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref()
  return { path, close: () => (clearInterval(timer), void openPaths.delete(path)) }
}

function isProcessRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return getErrorCode(error) === 'EPERM'
  }
}

const parseLine = <S extends v.GenericSchema>(schema: S, line: string): v.InferOutput<S> | undefined => {
  const { success, output } = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), line)
  return success ? output : undefined
}

/** The journals in `store`, oldest first. With `requiredText`, only those that contain it. */
export async function readJournals(store: ObjectStore, requiredText = ''): Promise<Journal[]> {
  const directory = join(store.directory, 'journals')
  const journals: Journal[] = []
  for (const name of (await readdir(directory).catch(() => [])).sort()) {
    const path = join(directory, name)
    const text = await readFile(path, 'utf8').catch(() => undefined)
    if (!text?.includes(requiredText)) continue
    const [firstLine = '', ...lines] = text.split('\n')
    const { workspace, pid } = parseLine(headerSchema, firstLine) ?? {}
    const modifiedAt = Number(lstatPath(path)?.mtimeMs)
    const isOpen =
      pid === process.pid
        ? openPaths.has(path)
        : !!pid && Date.now() - modifiedAt < 30 * HEARTBEAT_MS && isProcessRunning(pid)
    const records = pid ? lines.flatMap(line => parseLine(recordSchema, line) ?? []) : []
    journals.push({ path, workspace, records, modifiedAt, isOpen })
  }
  return journals
}

export const getBaselineId = ({ records }: Journal): string | undefined =>
  records.find(record => record.type === 'baseline')?.id

export function listUnfinishedCalls({ records }: Journal): JournalCall[] {
  const endedIds = new Set(records.flatMap(record => (record.type === 'end' ? record.id : [])))
  return records.flatMap(record => (record.type === 'start' && !endedIds.has(record.call.id) ? record.call : []))
}
