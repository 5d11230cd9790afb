import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { runGit } from '../base/git.ts'

export const GIT_TIMEOUT_MS = 120_000
const MAX_BATCH_BYTES = 64 * 1024 * 1024

/** A bare repository with hard links to the objects of a workspace's repositories, which outlives their deletion. */
export class GitPool {
  readonly objectDirectory: string
  private readonly directory: string

  constructor(directory: string) {
    this.directory = directory
    this.objectDirectory = join(directory, 'objects')
  }

  /** The size of each blob among `ids` that the pool has. Empty if git fails. */
  async getBlobSizes(ids: readonly string[]): Promise<Map<string, number>> {
    const output = ids.length > 0 && (await this.run(['cat-file', '--batch-check', '--buffer'], ids))
    const matches = String(output).matchAll(/^(\w+) blob (\d+)$/gm)
    return new Map(matches.map(([, id = '', size]) => [id, Number(size)]))
  }

  /** Yields each of `blobs` with its content, or with undefined if git cannot read it. */
  async *readBlobs<T extends { id: string; size: number }>(
    blobs: readonly T[],
  ): AsyncGenerator<[T, Buffer | undefined]> {
    const isTooLarge = blobs.length > 1 && blobs.reduce((total, { size }) => total + size, 0) > MAX_BATCH_BYTES
    const ids = blobs.map(({ id }) => id)
    const output = ids.length > 0 && !isTooLarge ? await this.run(['cat-file', '--batch'], ids) : undefined
    if (!output && blobs.length > 1) {
      // Git exits at a damaged object, so bisection confines the loss to that object.
      yield* this.readBlobs(blobs.slice(0, blobs.length >> 1))
      return yield* this.readBlobs(blobs.slice(blobs.length >> 1))
    }
    let offset = 0
    for (const blob of blobs) {
      const start = (output?.indexOf('\n', offset) ?? -1) + 1
      const size = Number(output?.toString('latin1', offset, start).split(' ')[2])
      offset = size >= 0 ? start + size + 1 : start
      yield [blob, size >= 0 ? output?.subarray(start, start + size) : undefined]
    }
  }

  /** The staged entries of the index file `indexPath`, without the cached file status. Undefined if git fails. */
  listIndexEntries(indexPath: string): Promise<Buffer | undefined> {
    return this.run(['ls-files', '-zvs'], [], indexPath)
  }

  private async run(args: string[], inputLines: readonly string[], indexPath?: string): Promise<Buffer | undefined> {
    const { directory } = this
    try {
      if (!existsSync(join(directory, 'refs'))) {
        mkdirSync(this.objectDirectory, { recursive: true })
        writeFileSync(join(directory, 'HEAD'), 'ref: refs/heads/main\n')
        mkdirSync(join(directory, 'refs'), { recursive: true })
      }
      const input = inputLines.map(line => `${line}\n`).join('')
      return await runGit({ directory, args: ['--git-dir=.', ...args], input, indexPath, timeoutMs: GIT_TIMEOUT_MS })
    } catch {
      return undefined
    }
  }
}
