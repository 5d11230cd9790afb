// Windows' own programs.
import { createWord } from '../../words.ts'
import { createDescendantPatterns } from '../command-effects.ts'
import { defineReadOnlyProgram, addRecursiveReads, addReads, ignoreOperands, addUrls } from '../operands.ts'
import { hasOption } from '../options.ts'
import type { OperandHandler, Program, Programs } from '../program.ts'

/** Windows programs that differ from the table's programs of the same name. */
export const CONFLICTING_WINDOWS_PROGRAM = /^(?:sort|find|timeout|tree|expand)\.(?:exe|com)$/i

const defineDosProgram = (entry: Program): Program => ({ slashes: true, ...entry })

/** Operands: the source directory, the target directory, then the file names to copy. */
const addMirrorEffects: OperandHandler = ([from, to = createWord('.'), ...files], effects) => {
  if (!from) return
  const hasFlag = (...names: string[]) => hasOption(effects.command, ...names)
  const [source] = effects.addRead(from, { tree: true })
  for (const { value } of files) for (const found of createDescendantPatterns(from, value)) effects.addRead(found)
  effects.addWrite(
    to,
    hasFlag('-mir', '-purge')
      ? { tree: true, contentLoss: 'deleted' }
      : { tree: true, contentLoss: 'replaced', from: source?.real },
  )
  if (hasFlag('-mov', '-move')) effects.addWrite(from, { tree: true })
}

export const WINDOWS_PROGRAMS: Programs = {
  cmd: {
    interprets: 'cmd',
    examples: { risky: ['cmd /c rmdir /s /q build', 'cmd.exe /c "cd src & git push"'], secret: ['cmd /c type .env'] },
  },
  wsl: {
    options: '-d|--distribution= -u|--user= -e|--exec --cd=',
    wrapper: { requiredRule: 'both', joinsWords: true },
    risky: { destroys: '--unregister' },
  },
  runas: defineDosProgram({ takesCommands: true, risky: { privileged: '*' } }),
  'robocopy, xcopy': defineDosProgram({
    operands: addMirrorEffects,
    options: '-log> -unilog> -job<',
    risky: { destroys: '/mir, /purge' },
    examples: { changes: ['robocopy src new /E'], risky: ['robocopy src new /MIR'], secret: ['xcopy .env new'] },
  }),
  findstr: defineDosProgram(
    defineReadOnlyProgram(
      (words, effects) =>
        (hasOption(effects.command, '-s') ? addRecursiveReads : addReads)(
          words.slice(hasOption(effects.command, '-c', '-g') ? 0 : 1),
          effects,
        ),
      '-[beilmnoprsvx] -c? -g<',
      { examples: { readOnly: ['findstr /n /i a README'], secret: ['findstr /c:KEY .env'] } },
    ),
  ),
  where: defineDosProgram(defineReadOnlyProgram(ignoreOperands, '-[qrt]')),
  tasklist: defineDosProgram(defineReadOnlyProgram(ignoreOperands, '-v -nh -svc -fi -fo')),
  'ipconfig, systeminfo': defineDosProgram(
    defineReadOnlyProgram(ignoreOperands, '-all', {
      network: 'fetches',
      behavior: ({ commandOperands }) => commandOperands.length === 0 && 'read-only',
    }),
  ),
  netstat: defineReadOnlyProgram(ignoreOperands, '-[abnoprtul]', { network: 'fetches' }),
  taskkill: defineDosProgram({ risky: { stops: '*' } }),
  // Without a volume, it is some formatter's subcommand.
  format: defineDosProgram({
    risky: { destroys: '*:' },
    examples: { risky: ['format D: /q'], changes: ['dotnet format src'] },
  }),
  'diskpart, takeown': defineDosProgram({ risky: { destroys: '*' } }),
  icacls: defineDosProgram({ risky: { destroys: '/t' } }),
  'schtasks, setx': defineDosProgram({ canPersistCode: () => true }),
  certutil: { operands: addUrls, downloads: true },
  reg: defineDosProgram({
    subcommands: {
      query: defineReadOnlyProgram(ignoreOperands, '-[sv] -ve'),
      'add, delete, import, restore': { risky: { destroys: '*' } },
    },
    examples: { readOnly: ['reg query HKCU /s'], risky: ['reg delete HKCU /f'] },
  }),
}
