import type { Program, Programs } from './program.ts'
import { FILE_MODIFIERS } from './table/file-modifiers.ts'
import { CMDLET_PROGRAMS } from './table/cmdlets.ts'
import { FORGES } from './table/forges.ts'
import { GIT } from './table/git.ts'
import { LANGUAGE_TOOLS } from './table/languages.ts'
import { READ_ONLY_PROGRAMS } from './table/read-only-commands.ts'
import { SYSTEM_PROGRAMS } from './table/system.ts'
import { NETWORK_PROGRAMS } from './table/network.ts'
import { SEARCH_PROGRAMS } from './table/search-commands.ts'
import { SERVICE_PROGRAMS } from './table/services.ts'
import { WINDOWS_PROGRAMS } from './table/windows.ts'
import { WRAPPERS } from './table/wrappers.ts'

/** The table of programs. Nothing outside its directory names one. */
const PROGRAMS: Programs = {
  ...READ_ONLY_PROGRAMS,
  ...SEARCH_PROGRAMS,
  ...FILE_MODIFIERS,
  ...WRAPPERS,
  ...GIT,
  ...FORGES,
  ...LANGUAGE_TOOLS,
  ...NETWORK_PROGRAMS,
  ...SERVICE_PROGRAMS,
  ...SYSTEM_PROGRAMS,
  ...WINDOWS_PROGRAMS,
  ...CMDLET_PROGRAMS,
}

export interface NamedProgram {
  /** The first of its aliases. */
  name: string
  entry: Program
}

const indexes = new WeakMap<Programs, Map<string, NamedProgram>>()

function getProgramIndex(programs: Programs): Map<string, NamedProgram> {
  let index = indexes.get(programs)
  if (index) return index
  indexes.set(programs, (index = new Map()))
  for (const [key, entry] of Object.entries(programs)) {
    for (const aliases of key.split(/,\s*/).map(names => names.split('|'))) {
      const named = { name: aliases[0] ?? '', entry }
      for (const alias of aliases) index.set(alias, named)
    }
  }
  return index
}

export const lookUpProgram = (name: string, programs: Programs = PROGRAMS): NamedProgram | undefined =>
  getProgramIndex(programs).get(name)

/** `/usr/bin/Python3.12`, `python.exe` and the package `python@3` are all `python`, and `git-push` is `git push`. */
export function parseProgramName(word: string): [program: string, subcommand?: string] {
  const file = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1)
  const name = file.toLowerCase().replace(/\.(?:exe|com|cmd|bat|ps1)$|(?<=.)@[\w.^~-]*$/, '')
  const known = lookUpProgram(name)
  if (known) return [known.name]
  const [, start = '', version, end] = /^([a-z]+)(?:([\d.]+)|-([a-z].*))$/.exec(name) ?? []
  return lookUpProgram(start)?.entry[version ? 'versioned' : 'hasDashedAliases'] ? [start, end] : [name]
}

export const getProgramName = (word: string): string => parseProgramName(word)[0]

/** Every program and subcommand, each under its whole name, such as `gh pr view`. */
export function* listProgramEntries(programs: Programs = PROGRAMS, namePrefix = ''): Generator<NamedProgram> {
  for (const { name, entry } of new Set(getProgramIndex(programs).values())) {
    yield { name: namePrefix + name, entry }
    if (entry.subcommands) yield* listProgramEntries(entry.subcommands, `${namePrefix}${name} `)
  }
}
