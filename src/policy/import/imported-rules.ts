import { formatList } from '../../base/quantities.ts'
import { hasSecret } from '../../base/secrets.ts'
import type { Message } from '../../base/translate.ts'
import { validateEntry } from '../parse.ts'
import { EMPTY_POLICY } from '../policy.ts'
import { isCallRule } from '../rules/call-rule.ts'
import { MAX_RULE_NOTE_LENGTH, VERDICTS, getEntryRule, type RuleEntry, type Rules, type Verdict } from '../schema.ts'

/** Why an entry was not converted as written, in descending order of security impact. */
const SKIP_REASONS = [
  'broadened',
  'unenforced',
  'unreadRestriction',
  'untrusted',
  'secret',
  'wider',
  'idle',
  'foreign',
] as const
export type ImportSkipReason = (typeof SKIP_REASONS)[number]

/** A prefix that identifies `entry` without exposing its arguments. */
const getEntryLabel = (entry: string): string => {
  const [prefix = ''] = /^[\w.*-]{0,60}(?:\((?:[a-z][a-z.-]{0,20}(?=[\s:)]))?)?/i.exec(entry) ?? []
  return prefix.includes('(') ? `${prefix}…)` : prefix
}

export const isValidRule = (rule: string): boolean => !validateEntry(EMPTY_POLICY, rule, false)

export const withExceptions = (entry: RuleEntry, exceptions: readonly string[]): RuleEntry => {
  const detailedEntry = typeof entry === 'string' ? { rule: entry } : entry
  return exceptions.length > 0
    ? { ...detailedEntry, except: [...new Set([...(detailedEntry.except ?? []), ...exceptions])] }
    : entry
}

/** Collects the rules converted from another agent's settings, and the entries that were skipped. */
export class ImportedRules {
  readonly rules: Rules = {}
  readonly notes: Message[] = []
  /** Tools with a tool-level `ask`, which overrides the allows of every file. */
  readonly askedTools: string[] = []
  /** The allows that were converted from the file's entries, without those of a start. */
  readonly explicitAllows: RuleEntry[] = []
  private readonly isTrusted: boolean
  /** The rules that no single entry of the file accounts for. */
  private readonly implied: Rules = {}
  private convertedCount = 0
  private readonly skippedByReason = new Map<ImportSkipReason, string[]>()
  private readonly addedKeys = new Set<string>()

  constructor(isTrusted = true) {
    this.isTrusted = isTrusted
  }

  /** The converted count, followed by the skipped entries grouped by reason. */
  buildSummary(path: string, maxNames: number): Message[] {
    const skipMessages = SKIP_REASONS.flatMap((reason): Message[] => {
      const names = this.skippedByReason.get(reason) ?? []
      const params = { total: names.length, names: formatList(names, maxNames) }
      return names.length > 0 ? [{ key: `leftOut.${reason}`, params }] : []
    })
    const total = this.convertedCount + [...this.skippedByReason.values()].flat().length
    const additions = VERDICTS.flatMap((list): Message[] => {
      const rules = [...new Set(this.implied[list]?.map(getEntryRule))].join(', ')
      return rules ? [{ key: 'import.added', params: { list, rules } }] : []
    })
    return [
      { key: 'import.converted', params: { path, converted: this.convertedCount, total } },
      ...skipMessages,
      ...this.notes,
      ...additions,
    ]
  }

  countConverted(): void {
    this.convertedCount++
  }

  recordSkipped(reason: ImportSkipReason, location: string, entry: string): void {
    const names = this.skippedByReason.get(reason) ?? []
    this.skippedByReason.set(reason, names)
    names.push(`${location} ${getEntryLabel(entry)}`.trim())
  }

  /** Adds the `entries` converted from `rawEntry`. An unconvertible restriction becomes `ask` on `fallbackRules`. */
  addConverted(
    verdict: Verdict,
    entries: readonly RuleEntry[],
    location: string,
    rawEntry: string,
    fallbackRules: readonly string[] = [],
  ): void {
    if (verdict === 'allow' && !this.isTrusted) return this.recordSkipped('untrusted', location, rawEntry)
    const texts = entries.flatMap(entry => (typeof entry === 'string' ? entry : [entry.rule, ...(entry.except ?? [])]))
    const isSecret = texts.some(text => text.startsWith('bash(') && hasSecret(text))
    if (entries.length > 0 && texts.every(isValidRule) && !isSecret) {
      this.convertedCount++
      if (verdict === 'allow') this.explicitAllows.push(...entries)
      if (verdict === 'ask') this.recordAskedTools(entries)
      return this.insertEntries(verdict, entries)
    }
    if (verdict === 'allow') return this.recordSkipped(isSecret ? 'secret' : 'wider', location, rawEntry)
    this.addImplied('ask', fallbackRules)
    this.recordAskedTools(fallbackRules)
    this.recordSkipped(fallbackRules.length > 0 ? 'broadened' : 'unreadRestriction', location, rawEntry)
  }

  /** Adds rules that the file implies. The summary names each of them. */
  addImplied(verdict: Verdict, entries: readonly RuleEntry[]): void {
    ;(this.implied[verdict] ??= []).push(...entries)
    this.insertEntries(verdict, entries)
  }

  private recordAskedTools(entries: readonly RuleEntry[]): void {
    const tools = entries.map(getEntryRule).filter(rule => !isCallRule(rule))
    this.askedTools.push(...tools)
    if (tools.some(name => /^(?:bash|pwsh|\*)$/.test(name))) this.addImplied('ask', ['bash(text=*)'])
  }

  private insertEntries(verdict: Verdict, entries: readonly RuleEntry[]): void {
    for (const entry of entries) {
      const key = JSON.stringify([verdict, entry])
      if (!this.addedKeys.has(key)) (this.rules[verdict] ??= []).push(entry)
      this.addedKeys.add(key)
    }
  }

  /** Returns `rules`, with `in: directory` set on each entry of `lists`. */
  scopeToProject(directory: string | undefined, lists: readonly Verdict[] = VERDICTS): Rules {
    const addScope = (entry: RuleEntry): RuleEntry => ({
      ...(typeof entry === 'string' ? { rule: entry } : entry),
      in: directory,
    })
    const changed = lists.flatMap(list =>
      directory && this.rules[list] ? [[list, this.rules[list].map(addScope)]] : [],
    )
    return { ...this.rules, ...Object.fromEntries(changed) }
  }
}

export const withNote = (rule: string, note: unknown): RuleEntry =>
  typeof note === 'string' && note.trim() ? { rule, note: note.trim().slice(0, MAX_RULE_NOTE_LENGTH) } : rule
