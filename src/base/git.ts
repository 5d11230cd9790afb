// Runs read-only git commands. A repository's config can name programs for git to run, and none of those may run here.
import { execFile } from 'node:child_process'
import { devNull } from 'node:os'
import { promisify } from 'node:util'
import { decodePath } from './file-names.ts'

const DEFAULT_TIMEOUT_MS = 3000
/** A result that needs more rounds of queries than this is returned incomplete. */
const MAX_ROUNDS = 8

export interface GitQuery {
  /** A native path. */
  directory: string
  args: readonly string[]
  /** The command compares files with the index, for which git would run the repository's filters. */
  comparesContent?: boolean
  input?: string
  /** An index file to read in place of the repository's. */
  indexPath?: string
  timeoutMs?: number
}

/** Returns the standard output of `query`. Rejects if git fails or times out. */
export async function runGit(query: GitQuery): Promise<Buffer> {
  const { directory, args, comparesContent, input, indexPath, timeoutMs = DEFAULT_TIMEOUT_MS } = query
  const settings = ['core.fsmonitor=', `core.hooksPath=${devNull}`]
  if (comparesContent) settings.push(...(await getFilterOverrides(query)))
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'))
  const execution = promisify(execFile)(
    'git',
    ['-C', directory, ...settings.flatMap(setting => ['-c', setting]), ...args],
    {
      // A partial clone would fetch missing objects.
      env: {
        ...Object.fromEntries(inherited),
        GIT_INDEX_FILE: indexPath,
        GIT_OPTIONAL_LOCKS: '0',
        GIT_ALLOW_PROTOCOL: '',
        GIT_NO_LAZY_FETCH: '1',
      },
      encoding: 'buffer',
      timeout: timeoutMs,
      killSignal: 'SIGKILL',
      maxBuffer: 256 * 1024 * 1024,
      windowsHide: true,
    },
  )
  execution.child.stdin?.on('error', () => {}).end(input)
  return (await execution).stdout
}

async function getFilterOverrides({ directory, timeoutMs }: GitQuery): Promise<string[]> {
  const output = await runGit({ directory, timeoutMs, args: ['config', '-z', '--list', '--name-only'] })
  const keys = splitGitOutput(output).filter(key => key.startsWith('filter.'))
  if (keys.some(key => key.includes('='))) throw new Error('A git filter with "=" in its name cannot be disabled.')
  return keys.map(key => `${key}=`)
}

/** Splits the output of a command that was run with `-z`. */
export const splitGitOutput = (output: Buffer): string[] => decodePath(output).split('\0').slice(0, -1)

/**
 * Gives synchronous code the results of git commands, without blocking on git. `read` throws for a query that has not
 * run, so its caller takes the same path as when git fails. `resolve` then runs that query and repeats the computation.
 */
export class GitSnapshot {
  private readonly results = new Map<string, Buffer | undefined>()
  private readonly missingKeys = new Set<string>()

  read(query: GitQuery): Buffer {
    const key = JSON.stringify(query)
    const output = this.results.get(key)
    if (output) return output
    if (!this.results.has(key)) this.missingKeys.add(key)
    throw new Error(`No result for git ${query.args.join(' ')}`)
  }

  /** Calls `compute` until it has read only queries that have run, and returns its last result or error. */
  async resolve<T>(compute: () => T | Promise<T>): Promise<T> {
    for (let round = 1; ; round++) {
      const attempt = Promise.try(compute)
      await attempt.catch(() => {})
      if (this.missingKeys.size === 0 || round === MAX_ROUNDS) return attempt
      await this.runQueries(this.missingKeys)
    }
  }

  /** Runs every earlier query again. */
  reload(): Promise<void> {
    return this.runQueries(this.results.keys())
  }

  private async runQueries(keys: Iterable<string>): Promise<void> {
    const runQuery = async (key: string) => {
      this.results.set(key, await runGit(JSON.parse(key)).catch(() => undefined))
      this.missingKeys.delete(key)
    }
    await Promise.all([...keys].map(runQuery))
  }
}
