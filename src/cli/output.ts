import { once } from 'node:events'
import { escapeContent, escapeLines, escapeText, stringifySafeJson } from '../base/escape.ts'
import { NAME } from '../base/package.ts'

// All CLI output goes through this module, which escapes control characters from models, tools and remotes.

export const printLine = (line = ''): void => void process.stdout.write(`${escapeText(line)}\n`)

export const printLines = (text: string): void =>
  void process.stdout.write(`${escapeLines(text.replaceAll('\r\n', '\n').trimEnd())}\n`)

export const printJson = (value: unknown): void => void process.stdout.write(`${stringifySafeJson(value, 2)}\n`)

export const printJsonLine = (value: unknown): void => void process.stdout.write(`${stringifySafeJson(value)}\n`)

export const printWarning = (text: string): void => void process.stderr.write(`${NAME}: ${escapeLines(text)}\n`)

/** The width library takes 18 ms to load, so it is imported only if `texts` has non-ASCII characters. */
async function loadWidthFunction(texts: readonly string[]): Promise<(text: string) => number> {
  return texts.every(text => /^[ -~]*$/.test(text))
    ? text => text.length
    : (await import('../base/cell-width.ts')).getDisplayWidth
}

export async function printTable(rows: readonly (readonly string[])[], indent = ''): Promise<void> {
  const cells = rows.map(row => row.map(escapeText))
  const measureWidth = await loadWidthFunction(cells.flatMap(row => row.slice(0, -1)))
  const padToWidth = (text: string, width: number) => text + ' '.repeat(Math.max(0, width - measureWidth(text)))
  const widths: number[] = []
  for (const row of cells)
    row.slice(0, -1).forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, measureWidth(cell))))
  const lines = cells.map(row =>
    `${indent}${row.map((cell, column) => (column < row.length - 1 ? padToWidth(cell, widths[column] ?? 0) : cell)).join('  ')}`.trimEnd(),
  )
  if (lines.length > 0) await printText(`${lines.join('\n')}\n`)
}

/** For informational lines that must stay out of piped stdout. */
export const printToStderr = (line: string): void => void process.stderr.write(`${escapeText(line)}\n`)

/** Erases the line of `printProgress`. */
export const clearProgress = (): void => void (process.stderr.isTTY && process.stderr.write('\r\x1b[K'))

/** On a terminal, each line replaces the previous one. */
export function printProgress(line: string): void {
  clearProgress()
  process.stderr.write(escapeText(line) + (process.stderr.isTTY ? '' : '\n'))
}

/** Prints the lines of a file or a diff, and keeps their tabs. */
export const printContentLines = (lines: readonly string[]): Promise<void> =>
  printText(lines.map(line => `${line.split('\t').map(escapeContent).join('\t')}\n`).join(''))

/** Writes already escaped `text`, and respects backpressure on stdout. */
export async function printText(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain')
}

/** Streams a JSON array to stdout, one item per line. */
export class JsonArrayWriter {
  private itemCount = 0

  serializeItem(item: unknown): string {
    return `${this.itemCount++ === 0 ? '[' : ','}\n${stringifySafeJson(item)}`
  }

  writeItem(item: unknown): Promise<void> {
    return printText(this.serializeItem(item))
  }

  end(): void {
    process.stdout.write(this.itemCount === 0 ? '[]\n' : '\n]\n')
  }
}
