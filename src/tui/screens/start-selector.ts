import { t } from '../../base/translate.ts'
import { recommendStart } from '../../client/recommend-start.ts'
import { findDefaultRuleFiles } from '../../client/rule-files.ts'
import type { PolicyChange } from '../../policy/edit/rewrite.ts'
import { getStartRules, withLeanDefault, detectStart, STARTS, withStart, type Start } from '../../policy/starts.ts'
import { formatCommandKeys } from '../input/bindings.ts'
import { createPickerDialog, type Choice } from '../state/dialog.ts'
import { HomeQueryCache } from '../state/home-query-cache.ts'
import type { SharedState } from '../state/shared-state.ts'
import { BLANK, type Block } from '../text/document.ts'
import { buildCell, createSpan, type Line } from '../text/line.ts'

const TOKENS = 'tokens'
const NAME_WIDTH = 9

type StartOption = Start | typeof TOKENS

/** The focused home's active start (rule preset), and the picker that changes it. */
export class StartSelector {
  private readonly shared: SharedState
  private canImport: boolean | undefined
  private readonly recommended: HomeQueryCache<Start>

  constructor(shared: SharedState) {
    this.shared = shared
    this.recommended = new HomeQueryCache(shared.homes, ['hostGone'], recommendStart)
  }

  /** The policy loads, and no rule of it asks or allows. */
  get shouldOffer(): boolean {
    const { link, effectivePolicy } = this.shared.home
    const { ask = [], allow = [], profiles = {} } = effectivePolicy.policy?.rules ?? {}
    const hasNoRules = ask.length + allow.length === 0 && !Object.values(profiles).some(profile => profile.ask)
    return link.state === 'up' && !!effectivePolicy.policy && hasNoRules
  }

  get line(): Line {
    const start = detectStart(this.shared.policy.rules)
    const description = createSpan(start ? `  ${t(`start.${start}`)}` : t('start.none'), 'dim')
    return [createSpan(`${t('start.label')} `), createSpan(start ?? '', 'bold'), description]
  }

  /** The empty state of the Queue and Rules screens. */
  get offer(): Block[] {
    return [
      { text: t('start.offer', { key: formatCommandKeys('rules.start') }), style: 'bold' },
      ...this.options.map(name => ({ text: this.describeOption(name), prefix: buildCell(name, NAME_WIDTH, 'accent') })),
      ...(this.shared.home.client.remote === null && (this.canImport ??= findDefaultRuleFiles().length > 0)
        ? [BLANK, { text: t('start.import') }]
        : []),
    ]
  }

  prepare(): void {
    this.shared.runAction(() => this.recommended.load(this.shared.home))
  }

  async openPicker(save: (change: PolicyChange) => unknown): Promise<void> {
    const { shared } = this
    await this.recommended.load(shared.home)
    const activeStart = detectStart(shared.policy.rules)
    const choices = this.options.map((name): Choice => ({
      key: name,
      line: () => [
        createSpan(name === activeStart ? '● ' : '  '),
        ...buildCell(name, NAME_WIDTH, 'bold'),
        createSpan(this.describeOption(name)),
      ],
      preview: () => [
        { text: this.describeOption(name) },
        BLANK,
        ...formatStartRules(name).map(text => ({ text, code: true })),
      ],
    }))
    shared.dialog = createPickerDialog(
      t('key.rules.start'),
      choices,
      activeStart ?? this.recommended.getValue(shared.home),
      name => save(name === TOKENS ? withLeanDefault : withStart(name as Start)),
    )
  }

  private get options(): StartOption[] {
    return this.shared.policy.rules.default ? STARTS : [...STARTS, TOKENS]
  }

  private describeOption(name: StartOption): string {
    const text = t(`start.${name}`)
    return name === this.recommended.getValue(this.shared.home) ? t('start.recommended', { text }) : text
  }
}

const formatStartRules = (name: StartOption): string[] =>
  name === TOKENS
    ? ['default: { main: lean, subagents: lean }']
    : Object.entries(getStartRules(name)).map(([list, rules]) => `${list}: [${rules.join(', ')}]`)
