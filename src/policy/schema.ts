import * as v from 'valibot'
import { LANGUAGES, type MessageKey } from '../base/translate.ts'
import { BYTE_SIZE, DURATION } from '../base/units.ts'

// A check's message is a key of `locale/`.
const key = (name: MessageKey) => name

export const TOOL_PATTERN = /^(?:[\w.*-]{1,256}|mcp__[^\s(),]{1,251}|[Gg][Rr][Oo][Uu][Pp]:.{1,64})$/

/** A tool pattern or a call rule. rules/syntax.ts parses the text between the parentheses. */
const RULE = new RegExp(`${TOOL_PATTERN.source}|^[^\\s(,]+\\s*\\(`)

export const MAX_RULE_NOTE_LENGTH = 1000

/** An OpenSSH destination that neither ssh nor a shell can interpret as an option or as syntax. */
export const SSH_DESTINATION = /^[\w[][\w.@:%+/[\]-]{0,254}$/

export const isValidName = (name: string): boolean =>
  name !== '__proto__' && name === name.trim() && /^[^\p{C}\ufffd]{1,128}$/u.test(name)

/** A limit of zero could be meant as none. */
const excludeZero = ({ source }: RegExp) => new RegExp(`(?=.*[1-9])${source}`)

const describeOptional = <S extends v.GenericSchema>(schema: S, description: string) =>
  v.optional(v.pipe(schema, v.description(description)))

const rule = v.pipe(v.string(), v.regex(RULE, key('policy.badPattern')))
const rules = v.array(rule)
const detailedRuleFields = {
  rule,
  except: describeOptional(rules, 'Calls that this rule leaves alone.'),
  note: describeOptional(
    v.pipe(v.string(), v.maxLength(MAX_RULE_NOTE_LENGTH, key('policy.longNote'))),
    'Why. The model reads it when it is denied.',
  ),
}
const restrictions = v.array(v.union([rule, v.strictObject(detailedRuleFields)]))
const allowRuleFields = {
  ...detailedRuleFields,
  unsandboxed: describeOptional(v.boolean(), 'Also approve its requests to leave the sandbox.'),
}
const permission = v.union([rule, v.strictObject(allowRuleFields)])
const scopeFields = {
  in: describeOptional(
    v.pipe(v.string(), v.regex(/^(?:[/~\\]|[A-Za-z]:[\\/])/, key('policy.badFolder'))),
    'It applies only in this project and its worktrees.',
  ),
}
const scopedRestrictions = v.array(v.union([rule, v.strictObject({ ...detailedRuleFields, ...scopeFields })]))
const scopedPermission = v.union([rule, v.strictObject({ ...allowRuleFields, ...scopeFields })])
const groups = describeOptional(v.record(v.string(), rules), 'Named lists of patterns and rules, used as group:NAME.')
const destination = v.pipe(v.string(), v.regex(SSH_DESTINATION, key('policy.badHost')))

const binding = v.union([
  v.string(),
  v.strictObject({
    main: describeOptional(v.string(), 'The profile of main agents, or none.'),
    subagents: describeOptional(v.string(), 'The profile of subagents at any depth, or none.'),
  }),
])

export const BEHAVIORS = ['auto', 'hide', 'block'] as const
export const LANGUAGE_CHOICES = ['auto', ...LANGUAGES] as const
export const MODES = ['allow', 'deny'] as const

/** The longest delay that a timer takes. */
export const MAX_TIMEOUT_SECONDS = 2_000_000

const profile = v.strictObject({
  mode: describeOptional(v.picklist(MODES), 'allow keeps only `tools`; deny, the default, removes `tools`.'),
  tools: describeOptional(rules, 'The tools that the mode keeps or removes.'),
  onDemand: describeOptional(rules, 'Tools that are not sent until the agent loads them.'),
  ask: describeOptional(restrictions, 'Tools and calls that need approval.'),
  allow: describeOptional(v.array(permission), 'Calls that run although an ask rule names their tool.'),
  deny: describeOptional(restrictions, 'Tools and calls that never run.'),
})

const remote = v.union([
  destination,
  v.strictObject({
    host: destination,
    command: describeOptional(v.string(), 'Shell text that starts dsh-guard-tui on that machine.'),
  }),
])

/** The policy as it is written. The descriptions go into the JSON Schema, which has one language. */
export const policySchema = v.strictObject({
  version: describeOptional(v.pipe(v.number(), v.value(1, key('policy.badVersion'))), 'The format of this file.'),
  enabled: describeOptional(v.boolean(), 'Filtering on or off. Default: true.'),
  dryRun: describeOptional(v.boolean(), 'Report what would be filtered, but filter nothing. Default: false.'),
  behavior: describeOptional(v.picklist(BEHAVIORS), 'What happens to the schema of a tool that is off. Default: auto.'),
  subagentEscalation: describeOptional(v.boolean(), 'May subagents ask a person? Default: false.'),
  unattendedTimeout: describeOptional(
    v.pipe(
      v.number(),
      v.minValue(0, key('policy.badTimeout')),
      v.maxValue(MAX_TIMEOUT_SECONDS, key('policy.badTimeout')),
    ),
    'Seconds that a request waits with no terminal attached; 0 denies at once. Default: 600.',
  ),
  pauseAfterRepeats: describeOptional(
    v.pipe(v.number(), v.integer(key('policy.badRepeats')), v.minValue(0, key('policy.badRepeats'))),
    'How often one call may fail or be denied in a row before its agent is paused; 0 is never. Default: 0.',
  ),
  confine: describeOptional(
    v.boolean(),
    'Have the operating system enforce the rules on files and hosts, where it can. Default: true.',
  ),
  checkpoints: describeOptional(v.boolean(), 'Save files before each call that can write, for undo. Default: true.'),
  checkpointMaxSize: describeOptional(
    v.pipe(v.string(key('policy.badSize')), v.regex(excludeZero(BYTE_SIZE), key('policy.badSize'))),
    'The disk space for checkpoints. Default: 2GiB.',
  ),
  checkpointMaxAge: describeOptional(
    v.pipe(v.string(key('policy.badAge')), v.regex(excludeZero(DURATION), key('policy.badAge'))),
    'How long checkpoints are kept. Default: 7d.',
  ),
  language: describeOptional(
    v.picklist(LANGUAGE_CHOICES),
    'The language of the terminal UI and the commands. Default: auto.',
  ),
  debugLog: describeOptional(v.boolean(), 'Write each step to logs/guard.log. Default: false.'),
  presets: describeOptional(v.record(v.string(), binding), 'The profile of each DSH preset.'),
  default: describeOptional(binding, 'The profile of presets not listed, and of agents with no preset.'),
  profiles: describeOptional(v.record(v.string(), profile), 'Named sets of tool rules.'),
  groups,
  deny: describeOptional(scopedRestrictions, 'Tools and calls that never run, and that nobody can ask for.'),
  ask: describeOptional(scopedRestrictions, 'Tools and calls that need approval, whichever agent makes them.'),
  allow: describeOptional(v.array(scopedPermission), 'Calls that run although an ask rule names their tool.'),
  notify: describeOptional(
    v.string(),
    'A shell command that is told when a request waits unseen. It reads JSON on its input.',
  ),
  remotes: describeOptional(v.array(remote), 'Homes on other machines, reached through ssh.'),
})

/** A team's `.dsh/guard.yaml`. */
export const projectSchema = v.strictObject({
  version: policySchema.entries.version,
  groups,
  deny: profile.entries.deny,
  ask: profile.entries.ask,
  allow: describeOptional(restrictions, 'Calls that run unasked, once a person has trusted this file.'),
})

export type RuleEntry = v.InferOutput<typeof scopedPermission>

export const getEntryRule = (entry: RuleEntry): string => (typeof entry === 'string' ? entry : entry.rule)

export const getEntryProject = (entry: RuleEntry): string | undefined =>
  typeof entry === 'string' ? undefined : entry.in

/** In ascending strictness. Each is also the key of a rule list. */
export const VERDICTS = ['allow', 'ask', 'deny'] as const
export type Verdict = (typeof VERDICTS)[number]

export type Rules = v.InferOutput<typeof policySchema>
export type Profile = v.InferOutput<typeof profile>
export type Binding = v.InferOutput<typeof binding>

export const PROFILE_LISTS = ['tools', 'onDemand', 'ask', 'allow', 'deny'] as const
export type ProfileList = (typeof PROFILE_LISTS)[number]

export type Settings = Required<
  Pick<
    Rules,
    | 'enabled'
    | 'dryRun'
    | 'behavior'
    | 'subagentEscalation'
    | 'unattendedTimeout'
    | 'pauseAfterRepeats'
    | 'confine'
    | 'checkpoints'
    | 'checkpointMaxSize'
    | 'checkpointMaxAge'
    | 'language'
    | 'debugLog'
  >
>

export const DEFAULT_SETTINGS: Settings = {
  enabled: true,
  dryRun: false,
  behavior: 'auto',
  subagentEscalation: false,
  unattendedTimeout: 600,
  pauseAfterRepeats: 0,
  confine: true,
  checkpoints: true,
  checkpointMaxSize: '2GiB',
  checkpointMaxAge: '7d',
  language: 'auto',
  debugLog: false,
}
