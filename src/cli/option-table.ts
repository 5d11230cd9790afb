export interface CliOptionSpec {
  /** Placeholder for the value in the help. Undefined for a boolean flag. */
  value?: string
  multiple?: boolean
  short?: string
}

export const OPTIONS = {
  home: { value: 'DIR' },
  ssh: { value: 'HOST', multiple: true },
  json: {},
  watch: {},
  count: {},
  note: { value: 'TEXT' },
  grant: { value: 'RULE', multiple: true },
  for: { value: 'DURATION' },
  preset: { value: 'ID' },
  confined: {},
  start: { value: 'NAME' },
  lean: {},
  subagent: {},
  catalog: { value: 'FILE' },
  tool: { value: 'NAME' },
  args: { value: 'JSON' },
  calls: { value: 'FILE' },
  audit: {},
  policy: { value: 'FILE' },
  cwd: { value: 'DIR' },
  strict: {},
  write: {},
  list: {},
  revoke: {},
  since: { value: 'DURATION' },
  agent: { value: 'TEXT' },
  outcome: { value: 'NAME' },
  follow: { short: 'f' },
  diff: {},
  to: { value: 'CHECKPOINT' },
  path: { value: 'PATH', multiple: true },
  'dry-run': {},
  force: {},
  yes: { short: 'y' },
  profile: { value: 'NAME', multiple: true },
  dsh: { value: 'PATH' },
  'no-escalation': {},
} as const satisfies Record<string, CliOptionSpec>

export type OptionName = keyof typeof OPTIONS

export const COMMON_OPTIONS: readonly OptionName[] = ['home', 'ssh']

const isValueOption = (arg = '') =>
  arg.startsWith('--') && !!(OPTIONS as Record<string, CliOptionSpec>)[arg.slice(2)]?.value

/** Returns the index of the command name in `args`, or -1. Options may precede it. */
export const findCommandIndex = (args: readonly string[]): number =>
  args.findIndex((arg, index) => !arg.startsWith('-') && !isValueOption(args[index - 1]))
