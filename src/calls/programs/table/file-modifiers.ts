// Programs that change the files which they are given.
import { createWord } from '../../words.ts'
import { addDiffEffects, createCopyHandler, addPossiblePaths, createWriteHandler } from '../operands.ts'
import { hasOption, scanArguments, parseOptionSpecs, getOptionValues } from '../options.ts'
import type { OperandHandler, Program, Programs } from '../program.ts'

export const RECURSIVE_OPTION = '-r|-R|--recursive'

const COPY_OPTIONS =
  '-f|--force -v|--verbose -n|--no-clobber -u|--update? -i|--interactive -T|--no-target-directory -t|--target-directory='

const defineEditingProgram = (operands: OperandHandler, options: string, overrides: Program = {}): Program => ({
  behavior: 'edits',
  operands,
  options,
  ...overrides,
})

const addWritesAfterFirst: OperandHandler = (words, effects) => createWriteHandler()(words.slice(1), effects)

const TAR_OPTIONS = `-c|--create -x|--extract|--get -f|--file= -C|--directory= -T|--files-from= -X|--exclude-from= -b= --exclude=
  -O|--to-stdout -k|--keep-old-files|--skip-old-files --remove-files -I|--use-compress-program$ --to-command$`

/** `-c` replaces the archive, and `-x` replaces the members that the operands name. */
const addTarEffects: OperandHandler = (_, effects) => {
  const [first, ...rest] = effects.command.args
  if (!first) return
  // In `tar czf a b`, each letter is an option, and takes its value from the following words.
  const leadingWords = /^[a-z]{1,52}$/i.test(first.value)
    ? first.value
        .split('')
        .flatMap(letter => [
          createWord(`-${letter}`),
          ...rest.splice(0, parseOptionSpecs(TAR_OPTIONS).get(`-${letter}`)?.takes ? 1 : 0),
        ])
    : [first]
  const scanned = scanArguments([...leadingWords, ...rest], TAR_OPTIONS)
  const directory = getOptionValues(scanned, '-C').at(-1)?.value
  const members = scanned.operands.map(word =>
    directory && !word.value.startsWith('/') ? { ...word, value: `${directory}/${word.value}` } : word,
  )
  addPossiblePaths([...scanned.operands, ...getOptionValues(scanned, '-f', '-C', '-T', '-X')], effects)
  if (hasOption(scanned, '-c')) createWriteHandler('replaced')(getOptionValues(scanned, '-f'), effects)
  const isExtracting = hasOption(scanned, '-x') && !hasOption(scanned, '-O', '-k')
  if (isExtracting || hasOption(scanned, '--remove-files'))
    for (const member of members)
      effects.addWrite(member, { tree: true, contentLoss: isExtracting ? 'replaced' : 'deleted' })
}

/** With `-f`, a compressor replaces the operand's name with `suffix` added, or removed if it has it. */
const defineCompressor = (suffix: string): Program => ({
  options: '-f|--force -c|--stdout',
  operands: (words, effects) => {
    addPossiblePaths(words, effects)
    if (!hasOption(effects.command, '-f') || hasOption(effects.command, '-c')) return
    for (const { value } of words)
      effects.addWrite(createWord(value.endsWith(suffix) ? value.slice(0, -suffix.length) : value + suffix), {
        contentLoss: 'replaced',
      })
  },
})

export const FILE_MODIFIERS: Programs = {
  mkdir: defineEditingProgram(createWriteHandler(), '-p|--parents -v|--verbose -m|--mode='),
  rmdir: defineEditingProgram(createWriteHandler(), '-v|--verbose'),
  touch: defineEditingProgram(createWriteHandler(), '-a -m -c|--no-create -d|--date= -t= -r|--reference='),
  tee: defineEditingProgram(
    (words, effects) => createWriteHandler(hasOption(effects.command, '-a') ? undefined : 'replaced')(words, effects),
    '-a|--append -i',
    { examples: { changes: ['tee -a README'], risky: ['tee README'] } },
  ),
  rm: defineEditingProgram(
    createWriteHandler('deleted'),
    `${RECURSIVE_OPTION} -f|--force -v|--verbose -d|--dir -i -I`,
    {
      risky: { destroys: '-r' },
      examples: { changes: ['rm -f missing'], risky: ['rm -fr missing', 'rm README', 'rm -f *', 'rm "$F"'] },
    },
  ),
  cp: defineEditingProgram(
    createCopyHandler('copy'),
    `${COPY_OPTIONS} ${RECURSIVE_OPTION} -a|--archive -p|--preserve?`,
    {
      examples: { changes: ['cp README new', 'cp -n src/a README', 'cp -r src sub'], risky: ['cp src/a README'] },
    },
  ),
  mv: defineEditingProgram(createCopyHandler('move'), COPY_OPTIONS, {
    examples: { changes: ['mv README sub'], risky: ['mv src/a private', 'mv README new && rm new'] },
  }),
  ln: { operands: createCopyHandler('link'), options: '-t|--target-directory= -f|--force -T|--no-target-directory' },
  install: { operands: createCopyHandler('copy'), options: '-t|--target-directory= -m|--mode= -o= -g=' },
  unlink: { operands: createWriteHandler('deleted') },
  shred: { operands: createWriteHandler('deleted'), risky: { destroys: '*' } },
  truncate: { operands: createWriteHandler('replaced'), options: '-s|--size=' },
  'chmod, chown': { operands: addWritesAfterFirst, options: '-R|--recursive', risky: { destroys: '-R' } },
  chgrp: { operands: addWritesAfterFirst, options: '-R|--recursive' },
  'tar, gtar, bsdtar': { operands: addTarEffects, options: TAR_OPTIONS },
  'gzip, gunzip': defineCompressor('.gz'),
  'bzip2, bunzip2': defineCompressor('.bz2'),
  'xz, unxz': defineCompressor('.xz'),
  'shuf, iconv, pandoc': { options: '-o|--output>' },
  openssl: { singleDashLong: true, options: '-out> -keyout>' },
  dd: { risky: { destroys: 'of=*' } },
  'mkfs*, wipefs': { risky: { destroys: '*' } },
  patch: {
    options: '-p|--strip= -i|--input= -d|--directory@ -o|--output> -R|--reverse --dry-run',
    operands: ([file, diff], effects) => {
      const { command } = effects
      const contentLoss = hasOption(command, '-R') && !hasOption(command, '--dry-run', '-o') ? 'replaced' : undefined
      if (file) effects.addWrite(file, { contentLoss })
      else addDiffEffects(getOptionValues(command, '-i'), effects, contentLoss)
      if (diff) effects.addRead(diff)
    },
  },
}
