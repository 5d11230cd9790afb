import {
  appendFileSync,
  closeSync,
  fdatasyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
} from 'node:fs'
import { dirname, join, parse } from 'node:path'
import { getErrorCode, ignoreMissingFile } from '../base/user-facing-error.ts'
import { statDescriptor, statPath } from '../base/file-stats.ts'

export interface RotationOptions {
  /** The size at which the current file is rotated. */
  maxFileBytes: number
  /** The total size of rotated files to retain. */
  retainedBytes: number
  /** Receives the content of a rotated file. */
  beforeDelete?(text: string): void
}

const NEWLINE = 10

/** The PID suffix with which a process claims a rotated file for deletion. */
const CLAIM_SUFFIX = /(?<=\.\d{16}-\d+(?:\.\w+)?)\.(\d+)$/

/** Logs for which this process has completed the deletions that a killed process began. */
const recoveredLogs = new Set<string>()

const getFileSize = (path: string): number => Number(statPath(path)?.size ?? 0)

/**
 * Appends one line to a log that several processes share. Each line is one `O_APPEND` write, so lines never mix.
 * With `durable`, the line is on disk on return.
 */
export function appendLine(path: string, line: string, rotation: RotationOptions, durable = false): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  if (getFileSize(path) >= rotation.maxFileBytes) rotateLog(path, rotation)
  else if (rotation.beforeDelete && !recoveredLogs.has(path))
    for (const rotatedPath of listRotatedFiles(path).filter(isAbandoned)) deleteRotatedFile(rotatedPath, rotation)
  recoveredLogs.add(path)
  const file = openSync(path, 'a+', 0o600)
  try {
    appendFileSync(file, `${hasPartialLastLine(file) ? '\n' : ''}${line}\n`)
    if (durable) fdatasyncSync(file)
  } finally {
    closeSync(file)
  }
}

/** A crash or a full disk leaves a partial line, which must not merge with the next record. */
function hasPartialLastLine(file: number): boolean {
  const size = Number(statDescriptor(file).size)
  const last = Buffer.of(NEWLINE)
  if (size > 0) readSync(file, last, 0, 1, size - 1)
  return last[0] !== NEWLINE
}

/** The name is unique, so two processes that rotate at once need no lock and overwrite nothing. */
function rotateLog(path: string, rotation: RotationOptions): void {
  const { dir, name, ext } = parse(path)
  const timestamp = Math.round((performance.timeOrigin + performance.now()) * 1000)
  ignoreMissingFile(() => renameSync(path, join(dir, `${name}.${timestamp}-${process.pid}${ext}`)))
  let retainedSize = 0
  for (const rotatedPath of listRotatedFiles(path).reverse()) {
    if (CLAIM_SUFFIX.test(rotatedPath) ? isAbandoned(rotatedPath) : retainedSize >= rotation.retainedBytes)
      deleteRotatedFile(rotatedPath, rotation)
    else retainedSize += getFileSize(rotatedPath)
  }
}

/** Whether the claiming process has exited. A claim with `process.pid` is from an earlier process (PID reuse). */
function isAbandoned(path: string): boolean {
  const pid = Number(CLAIM_SUFFIX.exec(path)?.[1])
  try {
    return pid === process.pid || (pid > 0 && !process.kill(pid, 0))
  } catch (error) {
    return getErrorCode(error) === 'ESRCH'
  }
}

/** The rename is an atomic claim: only one process proceeds. */
function deleteRotatedFile(path: string, { beforeDelete }: RotationOptions): void {
  const claimed = `${path.replace(CLAIM_SUFFIX, '')}.${process.pid}`
  if (!ignoreMissingFile(() => (renameSync(path, claimed), true))) return
  try {
    beforeDelete?.(readFileSync(claimed, 'utf8'))
  } catch (error) {
    renameSync(claimed, path)
    throw error
  }
  rmSync(claimed)
}

/** Oldest first, including files claimed for deletion. */
export function listRotatedFiles(path: string): string[] {
  const { dir, name, ext } = parse(path)
  return (ignoreMissingFile(() => readdirSync(dir)) ?? [])
    .filter(
      file =>
        /\.\d{16}-\d+/.test(file) &&
        [file, file.replace(CLAIM_SUFFIX, '')].some(candidate => candidate.replace(/\.\d{16}-\d+/, '') === name + ext),
    )
    .sort()
    .map(file => join(dir, file))
}
