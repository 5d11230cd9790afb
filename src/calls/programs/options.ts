import { canBeOption, UNRESOLVED, isResolvedWord, type Word } from '../words.ts'

/**
 * An entry lists a program's options, such as `-[rnu] -o|--output> -k|--key= --compress-program=!`. `-[rnu]` is three
 * switches, and `-#` a number such as `-20`. The last suffix character gives the option's value type:
 *
 *     =  a value                          <  a file to read            @  a directory to run in
 *     ?  a value only if it is attached   >  a file to write           :  a host
 *     $  shell text                       %  a glob for files to find  ^  a value that ends the options
 *
 * An extra `=` before that suffix adds a value. `!` marks an option with effects that the program's entry does not
 * describe. An option whose arity differs between GNU and BSD is listed without a value, so no argument is skipped.
 */
export interface OptionSpec {
  /** The first of its aliases. */
  name: string
  takes: '' | '=' | '?' | '<' | '>' | '@' | '$' | '%' | ':' | '^'
  takesTwoValues: boolean
  unsafe: boolean
}

export interface ParsedOption {
  name: string
  /** The word that contains the option, without an attached value. */
  typed: string
  spec?: OptionSpec
  value?: Word
  /** Implied by other arguments, not written. */
  implied?: boolean
}

export interface Operand extends Word {
  /** It follows an unknown option, and may be that option's value. */
  mayBeValue?: boolean
}

export interface ScannedArguments {
  options: ParsedOption[]
  operands: Operand[]
  /** An unresolved word may expand to an option. */
  mayHaveMoreOptions: boolean
}

const specCache = new Map<string, Map<string, OptionSpec>>()

export function parseOptionSpecs(table: string): ReadonlyMap<string, OptionSpec> {
  let specs = specCache.get(table)
  if (specs) return specs
  specCache.set(table, (specs = new Map()))
  const expandedTable = table.replace(/-\[(\w+)\]/g, (_, letters: string) => letters.replace(/./g, '-$& '))
  for (const [, names = '', suffix = '', unsafe] of expandedTable.matchAll(/(-[^\s=?<>@$%:^!]*)([=?<>@$%:^]*)(!?)/g)) {
    const [name = '', ...aliases] = names.split('|')
    const spec = { name, takes: suffix.slice(-1), takesTwoValues: suffix.length > 1, unsafe: !!unsafe } as OptionSpec
    for (const each of [name, ...aliases]) specs.set(each, spec)
  }
  return specs
}

/** Programs accept any unambiguous prefix of a long option. Whether it takes a value is then uncertain. */
function findAbbreviatedOption(specs: ReadonlyMap<string, OptionSpec>, typed: string): OptionSpec | undefined {
  const candidates = [...specs].filter(([name]) => /^--./.test(typed) && name.startsWith(typed))
  const [, spec] = candidates.find(([, { unsafe, takes }]) => unsafe || takes === '>') ?? candidates[0] ?? []
  return spec && { ...spec, unsafe: true }
}

export interface ScanStyle {
  /** Every word after the first operand is an operand. */
  inOrder?: boolean
  /** `-name` is one option, not four, and `--` does not end them. */
  singleDashLong?: boolean
  /** Its options are written `/name` or `/name:value` in any letter case, and listed as `-name`. */
  slashes?: boolean
  /** Its operands are free text. Only `--` and a letter after one or two dashes start an option, so `--- a` is none. */
  freeText?: boolean
}

/** Splits `args` into options and operands, using the option specs in `table`. */
export function scanArguments(args: readonly Word[], table = '', style: ScanStyle = {}): ScannedArguments {
  const specs = parseOptionSpecs(table)
  const scanned: ScannedArguments = { options: [], operands: [], mayHaveMoreOptions: false }
  let haveOptionsEnded = false
  let mayBeValue = false
  for (let index = 0; index < args.length; index++) {
    const word = args[index] as Word
    const { value } = word
    const [, name, attached] =
      (style.slashes && !haveOptionsEnded && /^[/-]([a-z?]+)\+?(?::([^]*))?$/i.exec(value)) || []
    if (name) {
      const typed = `-${name.toLowerCase()}`
      scanned.options.push({
        name: typed,
        typed,
        spec: specs.get(typed),
        value: attached ? { value: attached } : undefined,
      })
      continue
    }
    if (!haveOptionsEnded && canBeOption(word) && (word.splits || !/^--[\w-]+=/.test(value)))
      scanned.mayHaveMoreOptions = true
    const isText = style.freeText && !/^--?[a-z]|^--$/i.test(value)
    if (haveOptionsEnded || isText || !value.startsWith('-') || value === '-' || value.startsWith(`-${UNRESOLVED}`)) {
      scanned.operands.push(mayBeValue ? { ...word, mayBeValue } : word)
      haveOptionsEnded ||= !!style.inOrder
      mayBeValue = false
      continue
    }
    mayBeValue = false
    const addOption = (
      typed: string,
      name: string,
      listedSpec: OptionSpec | undefined,
      attached: string | undefined,
    ) => {
      const count =
        attached !== undefined || !listedSpec?.takes || listedSpec.takes === '?' ? 0 : listedSpec.takesTwoValues ? 2 : 1
      const consumedWords = args.slice(index + 1, (index += count) + 1)
      scanned.mayHaveMoreOptions ||= consumedWords.some(next => !isResolvedWord(next) && next.splits)
      // If some version of the program takes no value here, the next word would be an unchecked option.
      const isAmbiguous =
        attached === undefined ? consumedWords.some(next => /^-\D/.test(next.value)) : !listedSpec?.takes
      const spec = listedSpec && isAmbiguous ? { ...listedSpec, unsafe: true } : listedSpec
      const optionValue = attached === undefined ? consumedWords.at(-1) : { ...word, typed: undefined, value: attached }
      scanned.options.push({ name: spec?.name ?? name, typed, spec, value: optionValue })
      mayBeValue = !spec && attached === undefined
      haveOptionsEnded ||= spec?.takes === '^' && !!style.inOrder
    }
    if (value === '--' && !style.singleDashLong) {
      haveOptionsEnded = true
      if (specs.has(value)) addOption(value, value, specs.get(value), undefined)
    } else if (/^-\d+$/.test(value) && specs.has('-#')) addOption(value, value, specs.get('-#'), undefined)
    else if (value.startsWith('--') || style.singleDashLong) {
      const equalsIndex = value.indexOf('=')
      const [typed, attached] = equalsIndex < 0 ? [value] : [value.slice(0, equalsIndex), value.slice(equalsIndex + 1)]
      const exact = specs.get(typed)
      const abbreviatedSpec = exact ? undefined : findAbbreviatedOption(specs, typed)
      addOption(
        typed,
        typed,
        exact ?? (abbreviatedSpec && attached === undefined ? { ...abbreviatedSpec, takes: '' } : abbreviatedSpec),
        attached,
      )
      mayBeValue ||= !!abbreviatedSpec?.takes && attached === undefined
    } else {
      const seen = new Set<string>()
      for (let charIndex = 1; charIndex < value.length; charIndex++) {
        const name = `-${value.charAt(charIndex)}`
        const spec = specs.get(name)
        if (!seen.has(name)) addOption(value, name, spec, (spec?.takes && value.slice(charIndex + 1)) || undefined)
        if (spec?.takes) break
        seen.add(name)
      }
    }
  }
  return scanned
}

type HasOptions = Pick<ScannedArguments, 'options'>

export const getOptions = ({ options }: HasOptions, ...names: string[]): ParsedOption[] =>
  options.filter(option => names.includes(option.name))

export const hasOption = (scanned: HasOptions, ...names: string[]): boolean => getOptions(scanned, ...names).length > 0

/** Whether the option `name` is given, and none of `overrides` and no unlisted `--no-*` option follows it. */
export const isOptionInEffect = ({ options }: HasOptions, name: string, ...overrides: string[]): boolean =>
  options.findLast(each => [name, ...overrides].includes(each.name) || (!each.spec && each.name.startsWith('--no-')))
    ?.name === name

export const getOptionValues = (scanned: HasOptions, ...names: string[]): Word[] =>
  getOptions(scanned, ...names).flatMap(({ value }) => value ?? [])

export const isSafeOption = ({ spec }: ParsedOption): boolean => !!spec && !spec.unsafe
