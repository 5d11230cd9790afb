import { isDeepStrictEqual } from 'node:util'
import { UserFacingError } from '../../../base/user-facing-error.ts'
import { createProblemError } from '../../../base/problem.ts'
import { getCurrentLanguage, t, translateValue } from '../../../base/translate.ts'
import { replayAudit } from '../../../client/replay-audit.ts'
import { createShellCall } from '../../../client/evaluate-in-batches.ts'
import type { UsageReport } from '../../../client/usage-report.ts'
import { rewritePolicyText, type PolicyChange } from '../../../policy/edit/rewrite.ts'
import { getEffectivePolicyText } from '../../../policy/effective-policy.ts'
import { parseProjectPolicy, validateEntry } from '../../../policy/parse.ts'
import { getEntryRule, VERDICTS, type Rules, type Verdict } from '../../../policy/schema.ts'
import { splitListItems } from '../../../policy/yaml/schema-reader.ts'
import { describeCall } from '../../../formatters/requests.ts'
import { describeRule } from '../../../formatters/rules.ts'
import type { Commands } from '../../input/commands.ts'
import { Excerpt, type Size } from '../../parts/lines.tsx'
import { createConfirmDialog, createInputDialog, createPickerDialog, type Dialog } from '../../state/dialog.ts'
import { HomeQueryCache } from '../../state/home-query-cache.ts'
import { createFilterMatcher, ListState } from '../../state/list-state.ts'
import { memoizeLast } from '../../state/memoize-last.ts'
import type { Screen } from '../../state/screen.ts'
import type { SharedState } from '../../state/shared-state.ts'
import type { Block } from '../../text/document.ts'
import { createSpan } from '../../text/line.ts'
import { StartSelector } from '../start-selector.ts'
import { openRuleSuggestions } from '../suggest-dialog.ts'
import { confirmTrustProject } from '../trust-dialog.ts'
import { createRuleListChange, buildGrantRows, buildRuleRows, type ProjectRuleFile, type RuleRow } from './rule-rows.ts'
import { RulesView, getVerdictStyle } from './rules-view.tsx'

/** The number of recent calls that are replayed against a change before it is saved. */
const MAX_REPLAYED = 500

/** The `allow`, `ask` and `deny` rules of one home, and its grants. */
export class RulesScreen implements Screen {
  readonly showsRules = true
  filter = ''
  private readonly shared: SharedState
  private readonly starts: StartSelector
  private rows: RuleRow[] = []
  private readonly list = new ListState(
    () => this.rows,
    row => row.key,
  )
  private testState: { dialog: Dialog; lastCommand: string } | undefined
  private readonly projects: HomeQueryCache<ProjectRuleFile[]>
  private readonly getRuleRows = memoizeLast(
    (rules: Rules, projects: ProjectRuleFile[] | undefined, usage: UsageReport, _language: string) =>
      buildRuleRows(rules, projects ?? [], usage),
  )

  constructor(shared: SharedState) {
    this.shared = shared
    this.starts = new StartSelector(shared)
    this.projects = new HomeQueryCache(shared.homes, ['host', 'hostGone'], async home =>
      (await home.client.call('projectFiles', null)).map(({ file, text, trusted }) => {
        const rules = parseProjectPolicy(text).policy?.rules ?? {}
        return { file, displayPath: home.abbreviatePath(file), rules, trusted }
      }),
    )
  }

  get commands(): Commands {
    const row = this.list.selected
    const source = row?.source
    return {
      ...this.list.commands,
      'rules.start': () => this.starts.openPicker(change => this.save(change)),
      'rules.new': () => this.addRule(),
      'rules.change': source
        ? () => this.editRule(source)
        : !!row?.awaitsTrust &&
          (() => confirmTrustProject(this.shared, this.shared.home, row.file ?? '', () => this.onEnter())),
      'rules.remove': !!row && (() => this.removeRule(row)),
      'rules.suggest': () => openRuleSuggestions(this.shared),
      'rules.test': () => {
        this.shared.dialog = createInputDialog(t('key.rules.test'), t('rules.testAbout'), '', () => {})
        this.testState = { dialog: this.shared.dialog, lastCommand: '' }
      },
    }
  }

  private get isEmpty(): boolean {
    return this.rows.length === 0 && this.filter === ''
  }

  onEnter(): void {
    this.projects.invalidate(this.shared.home)
  }

  /** Grants show a countdown. */
  get needsPeriodicRedraw(): boolean {
    return this.rows.some(row => row.grant)
  }

  prepare(): void {
    const { shared, testState } = this
    const matches = createFilterMatcher(this.filter)
    shared.runAction(() => this.projects.load(shared.home))
    const ruleRows = this.getRuleRows(
      shared.policy.rules,
      this.projects.getValue(shared.home),
      shared.usage,
      getCurrentLanguage(),
    )
    this.rows = [...buildGrantRows(shared.home.runningHosts, Date.now()), ...ruleRows].filter(row =>
      matches(translateValue('verdict', row.verdict), row.text, row.location),
    )
    if (this.isEmpty) this.starts.prepare()
    if (!testState || testState.dialog !== shared.dialog || testState.dialog.kind !== 'input') return
    const { dialog } = testState
    const command = dialog.field.value
    if (command === testState.lastCommand) return
    testState.lastCommand = command
    shared.runAction(async () => {
      const calls = [createShellCall(command)]
      const [result] = await shared.home.client.call('tryCalls', {
        policy: getEffectivePolicyText(shared.home.files),
        calls,
      })
      if (testState.lastCommand !== command) return
      dialog.about = (result?.parts ?? []).map(({ text, verdict, rule }) => ({
        text: rule ? `${text}  ← ${describeRule(rule)}` : text,
        prefix: [createSpan(`${translateValue('verdict', verdict)}  `, getVerdictStyle(verdict))],
      }))
    })
  }

  render(size: Size) {
    return this.isEmpty ? (
      <Excerpt blocks={this.starts.offer} {...size} />
    ) : (
      <RulesView list={this.list.props} start={this.starts.line} {...size} />
    )
  }

  private promptForRules(list: Verdict, value: string, onSubmit: (rules: string[]) => unknown): void {
    this.shared.dialog = createInputDialog(translateValue('verdict', list), t('rules.about'), value, text => {
      const rules = splitListItems(text)
      const [problem] = rules.flatMap(rule => validateEntry(this.shared.policy, rule, false) ?? [])
      if (problem) throw createProblemError(problem)
      return rules.length > 0 && onSubmit(rules)
    })
  }

  private addRule(): void {
    const choices = VERDICTS.map(key => ({
      key,
      line: () => [createSpan(translateValue('verdict', key), getVerdictStyle(key))],
    }))
    this.shared.dialog = createPickerDialog(t('key.rules.new'), choices, 'ask', key => {
      const list = key as Verdict
      this.promptForRules(list, '', rules =>
        this.save(createRuleListChange({ list }, entries => [...entries, ...rules])),
      )
    })
  }

  private editRule({ entry, ...location }: NonNullable<RuleRow['source']>): void {
    this.promptForRules(location.list, getEntryRule(entry), rules => {
      const replacements = rules.map(rule => (typeof entry === 'string' ? rule : { ...entry, rule }))
      return this.save(
        createRuleListChange(location, entries =>
          entries.flatMap(each => (isDeepStrictEqual(each, entry) ? replacements : [each])),
        ),
      )
    })
  }

  private async removeRule({ source, file, grant = '' }: RuleRow): Promise<void> {
    if (file) throw new UserFacingError('rules.inProject', { file })
    if (source)
      return this.save(
        createRuleListChange(source, entries => entries.filter(each => !isDeepStrictEqual(each, source.entry))),
      )
    if (await this.shared.home.client.call('revoke', { id: grant }))
      this.shared.showNotice(t('grant.revoked', { id: grant }), 'good')
  }

  /** Asks for confirmation if `change` alters the verdict of a logged call. */
  private async save(change: PolicyChange): Promise<void> {
    const { shared } = this
    const { home } = shared
    const replayRecentCalls = async (policy: string) => {
      const all = []
      for await (const page of replayAudit(home.client, { policy }, 'older'))
        if (all.push(...page) >= MAX_REPLAYED) break
      return all
    }
    const before = getEffectivePolicyText(home.files)
    const after = rewritePolicyText(before, change)
    const getRecordKey = ({ record }: { record: { time: string; callId?: string } }) =>
      `${record.time} ${record.callId}`
    const currentVerdicts = new Map(
      (await replayRecentCalls(before)).map(result => [getRecordKey(result), result.verdict]),
    )
    const blocks = (await replayRecentCalls(after)).flatMap((result): Block[] => {
      const { verdict, record } = result
      const previousVerdict = currentVerdicts.get(getRecordKey(result)) ?? verdict
      const prefix = [
        createSpan(
          `${translateValue('verdict', previousVerdict)} → ${translateValue('verdict', verdict)}  `,
          getVerdictStyle(verdict),
        ),
      ]
      return previousVerdict === verdict ? [] : [{ text: describeCall(record), prefix }]
    })
    const save = () => shared.save(change, t('rules.saved'), home)
    if (blocks.length === 0) return save()
    shared.dialog = createConfirmDialog(t('rules.wouldChange'), blocks, save)
  }
}
