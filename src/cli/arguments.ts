import { Command as Program, CommanderError, Option as ProgramOption, type Help } from 'commander'
import { findSimilarNames } from '../base/similar-names.ts'
import { NAME, VERSION } from '../base/package.ts'
import { resolveHome } from '../base/paths.ts'
import { t } from '../base/translate.ts'
import { SSH_DESTINATION } from '../policy/schema.ts'
import { COMMANDS, type CliCommand, type CommandName } from './command-table.ts'
import { COMMON_OPTIONS, OPTIONS, findCommandIndex, type CliOptionSpec, type OptionName } from './option-table.ts'
import { COMMAND_EXAMPLES } from './examples.ts'
import { UsageError, type Invocation, type CliOptions } from './invocation.ts'

function createProgramOption(name: OptionName): ProgramOption {
  const { value, multiple, short }: CliOptionSpec = OPTIONS[name]
  const option = new ProgramOption(
    `${short ? `-${short}, ` : ''}--${name}${value ? ` <${value}>` : ''}`,
    t(`option.${name}`),
  )
  if (!value) return option
  return option.argParser<string | string[]>((argument, previous = []) => {
    if (argument === '' || /^--[\w-]+(?:=|$)/.test(argument))
      throw new UsageError('usage.needsValue', { name: `--${name}`, value })
    return multiple ? [previous, argument].flat() : argument
  })
}

const formatSynopsis = (name: string): string =>
  [name, (COMMANDS[name as CommandName] as CliCommand).operand].filter(Boolean).join(' ')

const formatExamples = (name: CommandName): string =>
  [`\n${t('usage.examples')}`, ...COMMAND_EXAMPLES[name].map(args => `  ${NAME} ${args}`.trimEnd())].join('\n')

const HELP_CONFIG: Partial<Help> = {
  styleTitle: title =>
    t(title === 'Usage:' ? 'usage.usage' : title === 'Options:' ? 'usage.options' : 'usage.commands'),
  subcommandTerm: command => formatSynopsis(command.name()),
  optionTerm: option => option.flags.replace(/[<>]/g, ''),
  commandUsage: command =>
    command.parent ? `${NAME} ${formatSynopsis(command.name())}` : t('usage.synopsis', { name: NAME }),
}

function createUnknownNameError(
  key: 'usage.unknownCommand' | 'usage.unknownOption',
  name: string,
  knownNames: readonly string[],
) {
  const [suggestion] = findSimilarNames(name, knownNames)
  return new UsageError(key, {
    name,
    advice: suggestion ? t('policy.didYouMean', { name: suggestion }) : t('usage.seeHelp'),
  })
}

/** Commander's messages are English only. The option name is extracted from the quotes in `message`. */
function translateCommanderError({ code, message }: CommanderError, allowedOptions: readonly OptionName[]): UsageError {
  const [, name = '', value = ''] = /'(?:-\w, )?([^' =]*)(?: <(\w+)>)?/.exec(message) ?? []
  const knownNames = allowedOptions.map(option => `--${option}`)
  if (code === 'commander.optionMissingArgument') return new UsageError('usage.needsValue', { name, value })
  if (code !== 'commander.unknownOption') return new UsageError('error.other', { cause: message })
  return knownNames.includes(name)
    ? new UsageError('usage.takesNoValue', { name })
    : createUnknownNameError('usage.unknownOption', name, knownNames)
}

/** Commander requires a subcommand's options to follow its name. */
function moveCommandFirst(args: string[]): string[] {
  const commandIndex = findCommandIndex(args)
  const name = args[commandIndex]
  if (name === undefined) return args
  if (!Object.hasOwn(COMMANDS, name)) throw createUnknownNameError('usage.unknownCommand', name, Object.keys(COMMANDS))
  return [name, ...args.toSpliced(commandIndex, 1)]
}

function addOptions(program: Program, names: readonly OptionName[]): Program {
  for (const name of names) program.addOption(createProgramOption(name))
  return program.version(VERSION, undefined, t('option.version'))
}

/** Returns undefined once it has printed the help or the version. */
export function parseCliArguments(args: string[]): Invocation<CommandName> | undefined {
  const program = new Program(NAME)
    .description(t('usage.about'))
    .helpOption(undefined, t('option.help'))
    .helpCommand(false)
    .configureHelp(HELP_CONFIG)
    .configureOutput({ outputError: () => {} })
    .allowExcessArguments()
    .enablePositionalOptions()
    .exitOverride()
  let selectedCommand = program
  let allowedOptions = COMMON_OPTIONS
  addOptions(program, COMMON_OPTIONS).hook('preSubcommand', (_, command) => {
    const { options }: CliCommand = COMMANDS[command.name() as CommandName]
    allowedOptions = [...options, ...COMMON_OPTIONS]
    selectedCommand = addOptions(command, allowedOptions)
  })
  for (const name of Object.keys(COMMANDS) as CommandName[])
    program
      .command(name, { hidden: name === 'tui' })
      .description(name === 'tui' ? t('usage.about') : t(`command.${name}`))
      .addHelpText('after', () => formatExamples(name))
      .action(() => {})
  try {
    program
      .addHelpText('after', () => formatExamples('tui'))
      .action(() => {})
      .parse(moveCommandFirst(args), { from: 'user' })
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error
    if (error.exitCode === 0) return undefined
    throw translateCommanderError(error, allowedOptions)
  }
  return validateInvocation(
    selectedCommand === program ? 'tui' : (selectedCommand.name() as CommandName),
    selectedCommand.args,
    selectedCommand.opts(),
  )
}

function validateInvocation(
  name: CommandName,
  [operand, extra]: string[],
  values: Record<string, unknown>,
): Invocation<CommandName> {
  const command: CliCommand = COMMANDS[name]
  const options = { ...values, 'no-escalation': values.escalation === false, 'dry-run': values.dryRun } as CliOptions
  const { ssh = [], home } = options
  const excessArgument = command.operand ? extra : operand
  const invalidDestination = ssh.find(destination => !SSH_DESTINATION.test(destination))
  if (excessArgument !== undefined) throw new UsageError('usage.surplus', { name, value: excessArgument })
  if (invalidDestination !== undefined) throw new UsageError('policy.badHost', { value: invalidDestination })
  if (ssh.length > command.maxRemotes)
    throw new UsageError(command.maxRemotes === 0 ? 'usage.noSsh' : 'usage.oneSsh', { name })
  if (!operand && command.operand && !command.operand.startsWith('['))
    throw new UsageError('usage.needsValue', { name, value: command.operand })
  return { command: name, operand: operand ?? '', options, home: resolveHome(home), ssh }
}
