import { createWord, type Word } from '../words.ts'
import { getProgramName } from './table.ts'
import { CMDLETS, COMMON_PARAMETERS, type Cmdlet } from './table/cmdlets.ts'

/** The subset of the parser's `Argument` that binding needs. */
interface CmdletArgument {
  items: string[]
  isBare?: boolean
  isBlock?: boolean
}

interface Parameter {
  names: string[]
  valueKind: string
  option?: string
}

/** A cmdlet's arguments, bound to its parameters. */
export interface BoundCmdlet extends Pick<Cmdlet, 'pipe'> {
  program: string
  options: string[]
  /** By the full name of each parameter. An operand is in no option. */
  values: Map<string, string[]>
  operands: string[]
}

const parseParameters = (table: string): Parameter[] =>
  Array.from(table.matchAll(/([\w|]+)([=@]?)(?::(\S+))?/g), ([, names = '', valueKind = '', option]) => ({
    names: names.split('|'),
    valueKind,
    option,
  }))

const PARSED_COMMON_PARAMETERS = parseParameters(COMMON_PARAMETERS)

const CMDLETS_BY_NAME = new Map(
  Object.entries(CMDLETS).flatMap(([aliases, cmdlet]) => {
    let fullName = ''
    // An alias belongs to the full name before it.
    return aliases
      .split(' ')
      .map(name => [name, { ...cmdlet, fullName: (fullName = name.includes('-') ? name : fullName) }] as const)
  }),
)

/** PowerShell accepts any unambiguous prefix of a name, and prefers a cmdlet's parameter to a common one. */
function findParameter(parameterName: string, cmdletParameters: readonly Parameter[]): Parameter | undefined {
  const filterByPrefix = (parameters: readonly Parameter[]) =>
    parameters.filter(({ names }) => names.some(name => name.startsWith(parameterName)))
  const candidates =
    filterByPrefix(cmdletParameters).length > 0
      ? filterByPrefix(cmdletParameters)
      : filterByPrefix(PARSED_COMMON_PARAMETERS)
  return (
    [...cmdletParameters, ...PARSED_COMMON_PARAMETERS].find(({ names }) => names.includes(parameterName)) ??
    (candidates[1] ? undefined : candidates[0])
  )
}

/** Returns undefined for a command that is not in `CMDLETS`. */
export function bindCmdlet([commandName, ...args]: readonly CmdletArgument[]): BoundCmdlet | undefined {
  const name = commandName?.items[0]?.toLowerCase().replace(/^microsoft\.powershell\.\w+\\/, '') ?? ''
  const { equivalent, fullName = '', parameters, positions = '', pipe } = CMDLETS_BY_NAME.get(name) ?? {}
  if (!equivalent) return undefined
  const bound: BoundCmdlet = {
    program: typeof equivalent === 'string' ? equivalent : fullName,
    options: [],
    values: new Map(),
    operands: [],
    pipe,
  }
  if (!parameters) return { ...bound, options: args.flatMap(({ items, isBlock }) => (isBlock ? [] : items)) }

  const cmdletParameters = parseParameters(parameters)
  const bindParameter = (parameter: Parameter, items: string[]) => {
    const {
      names: [key = ''],
      valueKind,
      option,
    } = parameter
    bound.values.set(key, items)
    if (option) bound.options.push(...(valueKind ? items.flatMap(item => [option, item]) : [option]))
    else if (typeof equivalent !== 'string' && valueKind !== '@' && cmdletParameters.includes(parameter))
      bound.options.push(valueKind ? `--${key}=${items.join(' ')}` : `--${key}`)
  }
  const positionalArguments: string[][] = []
  for (let index = 0; index < args.length; index++) {
    const { items, isBare, isBlock } = args[index] as CmdletArgument
    const [, parameterName, attached] = (isBare && /^-([a-z]\w*)(?::([^]*))?$/i.exec(items[0] ?? '')) || []
    const parameter = parameterName && findParameter(parameterName.toLowerCase(), cmdletParameters)
    if (!parameterName && !positions) bound.options.push(...(isBlock ? [] : items))
    else if (!parameterName) positionalArguments.push(items)
    // On Linux, a name such as `rm` is the program itself.
    else if (!parameter) bound.options.push(...(name === equivalent ? items : [`--${parameterName}!`]))
    else
      bindParameter(
        parameter,
        attached
          ? [attached, ...items.slice(1)]
          : parameter.valueKind || attached === ''
            ? (args[++index]?.items ?? [])
            : [],
      )
  }
  const isBound = (key: string) => bound.values.has(key) || (key === 'path' && bound.values.has('literalpath'))
  for (const parameter of positions
    .split(' ')
    .flatMap(key => cmdletParameters.filter(({ names }) => names[0] === key && !isBound(key))))
    if (positionalArguments[0]) bindParameter(parameter, positionalArguments.shift() ?? [])
  bound.operands = cmdletParameters.flatMap(({ names: [key = ''], valueKind }) => (valueKind === '@' ? key : []))
  // The native program of the same name accepts any number of operands.
  if (positionalArguments.length > 0) bound.values.set('rest', positionalArguments.flat())
  bound.operands.push('rest')
  return bound
}

/** Translates a cmdlet to the words of the equivalent program. `expandOperand` expands one value. */
export function getCmdletWords(
  { program, options, values, operands }: BoundCmdlet,
  expandOperand = (value: string, _key: string): Word[] => [createWord(value)],
): Word[] {
  const words = operands.flatMap(key => (values.get(key) ?? []).flatMap(value => expandOperand(value, key)))
  // No value of a variable becomes a parameter.
  const terminator = words.some(word => /^[-\0]/.test(word.value)) ? ['--'] : []
  return [...[program, ...options, ...terminator].map(createWord), ...words]
}

/** Normalizes the `words` of a rule in the same way as a PowerShell command. */
export function normalizePowerShellWords(words: readonly string[]): Word[] {
  const [commandName = '', ...rest] = words
  const bound = bindCmdlet(words.map(word => ({ items: [word], isBare: true })))
  return (
    bound
      ? getCmdletWords(bound).map(word => word.value)
      : [/[\\/]/.test(commandName) ? commandName : getProgramName(commandName), ...rest]
  ).map(word => createWord(word.replaceAll('\\', '/')))
}
