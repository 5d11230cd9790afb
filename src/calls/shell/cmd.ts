import { CMD_COMMANDS } from '../programs/table/cmdlets.ts'
import { UNRESOLVED, createWord, type Word } from '../words.ts'
import { analyseCommand } from './command.ts'
import type { ShellContext, ShellLine, ShellCommandResult } from './context.ts'
import { addRedirect } from './redirects.ts'
import { expandWindowsPaths, getProgramWords, withResultDirectories } from './windows-words.ts'

const TOKEN = /(?<end>[&|()\r\n]+)|\d?>&\d|\d?(?<redirect>>>?|<)|(?<word>(?:"[^"]*"?|\^[^]?|[^\s"^&|()<>])+)/g

const CMD_COMMANDS_BY_NAME = new Map(
  Object.entries(CMD_COMMANDS).flatMap(([names, command]) => names.split(' ').map(name => [name, command] as const)),
)

function translateCmdWords([first = '', ...rest]: readonly string[], line: ShellLine, context: ShellContext): Word[] {
  const [, name = '', attached = ''] = /^@?([^/]*)(.*)$/s.exec(first) ?? []
  if (/^(?:if|for)$/i.test(name)) return [createWord(UNRESOLVED)]
  // `start` takes a title first, if that is in quotes.
  if (/^(?:call|start)$/i.test(name))
    return translateCmdWords(
      rest.slice(
        Math.max(
          0,
          rest.findIndex(word => !/^\/|^$/.test(word)),
        ),
      ),
      line,
      context,
    )
  const [program, switches = {}] = CMD_COMMANDS_BY_NAME.get(name.toLowerCase()) ?? []
  const words = [first.replace(/^@/, ''), ...rest].map(value => ({ value, splits: value.includes(UNRESOLVED) }))
  if (!program) return first ? getProgramWords(words, line, context) : []
  const args = [attached, ...rest].flatMap(word => word.split(/[,;]/)).filter(Boolean)
  const givenSwitches = args.flatMap(word => (word.startsWith('/') ? word.toLowerCase().split('/') : []))
  const options = Object.entries(switches).flatMap(([letter, option]) => (givenSwitches.includes(letter) ? option : []))
  const paths = args.flatMap(word => (word.startsWith('/') ? [] : expandWindowsPaths(word, line, context)))
  return [...[program, ...options, '--'].map(createWord), ...paths]
}

/** Adds the operations of the `text` after `cmd /c`. */
export function analyseCmdScript(line: ShellLine, text: string, outerContext: ShellContext): ShellCommandResult {
  let context: ShellContext = { ...outerContext, input: UNRESOLVED, isPowerShell: true }
  let [words, redirect]: [string[], string | undefined] = [[], undefined]
  for (const { groups = {} } of `${text.replace(/%[^%\s]+%|![^!\s]+!/g, UNRESOLVED)}\n`.matchAll(TOKEN)) {
    const value = groups.word?.replace(/"([^"]*)"?|\^([^]?)/g, '$1$2')
    if (value !== undefined && redirect)
      for (const path of expandWindowsPaths(value, line, context, true)) addRedirect(line, redirect, path, context)
    else if (value !== undefined) words.push(value)
    redirect = groups.redirect
    if (!groups.end) continue
    const command = translateCmdWords(words, line, context)
    context = withResultDirectories(
      context,
      analyseCommand(line, command, context, words.join(' ').replaceAll(UNRESOLVED, '…')),
    )
    words = []
  }
  // An unterminated quote consumed the final newline.
  if (words.length > 0) line.collector.addUnknown(text)
  return {}
}
