// PowerShell cmdlets and cmd builtins. Each is translated to an equivalent program, if any, so that one rule matches both.
import { dirname } from 'node:path/posix'
import { createWord } from '../../words.ts'
import {
  createCopyHandler,
  defineReadOnlyProgram,
  addMetadataReads,
  ignoreOperands,
  createWriteHandler,
} from '../operands.ts'
import { hasOption, getOptionValues } from '../options.ts'
import type { OperandHandler, Program, Programs } from '../program.ts'

export interface Cmdlet {
  /** The name of the equivalent program, or a table entry for the cmdlet itself. */
  equivalent: string | Program
  /**
   * Such as `path@ pattern=:-e recurse:-r raw`. `@` marks an operand, `=` a value, `:` the program's option, and `|`
   * another name. Without this, it has no parameter that matters.
   */
  parameters?: string
  /** The positional parameters, in order. If unset, positional values are text and not paths. */
  positions?: string
  /** In a pipeline it `lists` files, `passes` them on, or `takes` them for its paths. `searches` takes text too. */
  pipe?: 'lists' | 'passes' | 'takes' | 'searches'
}

const PATH_PARAMETERS = 'path|filepath@ literalpath|lp|pspath@'
const FILTER_PARAMETERS = 'filter= include= exclude='
const CONTENT_PARAMETERS = `${PATH_PARAMETERS} value|inputobject= encoding= width= force nonewline passthru append`

/** A cmdlet that only computes values from these parameters. */
const definePureCmdlet = (parameters = '', pipe?: Cmdlet['pipe']): Cmdlet => ({
  equivalent: defineReadOnlyProgram(ignoreOperands, '', { hasOnlySafeOptions: true, freeText: true }),
  parameters: `inputobject= ${parameters}`,
  pipe,
})

const COMPARISONS = 'eq ne gt ge lt le like notlike match notmatch contains notcontains in notin'.replace(
  /\w+/g,
  '$& c$& i$&',
)

const definePathCmdlet = (
  equivalent: Cmdlet['equivalent'],
  parameters: string,
  pipe?: Cmdlet['pipe'],
  extraPositions = '',
): Cmdlet => ({
  equivalent,
  parameters: `${PATH_PARAMETERS} ${parameters}`,
  positions: `path ${extraPositions}`,
  pipe,
})

const defineEditingProgram = (operands: OperandHandler): Program => ({ behavior: 'edits', operands })

const addContentWrites: OperandHandler = (words, effects) =>
  createWriteHandler(hasOption(effects.command, '--append') ? undefined : 'replaced')(words, effects)

const addNewItemEffects: OperandHandler = (words, effects) => {
  const [name, type, target] = ['--name', '--itemtype', '--value'].map(
    each => getOptionValues(effects.command, each)[0],
  )
  const paths = name
    ? (words[0] ? words : [createWord('.')]).map(({ value }) => createWord(`${value}/${name.value}`))
    : words
  if (!type || /^[fd]/i.test(type.value))
    createWriteHandler(hasOption(effects.command, '--force') ? 'replaced' : undefined)(paths, effects)
  else for (const path of paths) createCopyHandler('link')([...(target ? [target] : []), path], effects)
}

const addRenameEffects: OperandHandler = (words, effects) => {
  const [name] = getOptionValues(effects.command, '--newname')
  for (const word of words)
    createCopyHandler('move')(
      [word, createWord(`${dirname(word.value)}/${name?.value.replace(/.*[\\/]/, '')}`)],
      effects,
    )
}

/** Keyed by space-separated names. Aliases follow their full name. */
export const CMDLETS: Record<string, Cmdlet> = {
  'remove-item rm del erase rd ri rmdir': definePathCmdlet('rm', `${FILTER_PARAMETERS} recurse:-r force:-f`, 'takes'),
  'copy-item cp copy cpi': definePathCmdlet(
    'cp',
    `${FILTER_PARAMETERS} destination@ recurse:-r force:-f passthru`,
    'takes',
    'destination',
  ),
  'move-item mv move mi': definePathCmdlet(
    'mv',
    `${FILTER_PARAMETERS} destination@ force:-f passthru`,
    'takes',
    'destination',
  ),
  'get-content cat gc type': definePathCmdlet(
    'cat',
    `${FILTER_PARAMETERS} raw force wait encoding= totalcount|first|head= tail|last=`,
    'takes',
  ),
  'get-childitem ls dir gci': definePathCmdlet(
    'ls',
    `${FILTER_PARAMETERS} recurse|s:-R force:-a name file directory hidden depth= attributes=`,
    'lists',
    'filter',
  ),
  'get-item gi test-path resolve-path rvpa': definePathCmdlet(
    'stat',
    `${FILTER_PARAMETERS} force pathtype= isvalid relative`,
    'lists',
  ),
  'get-filehash': definePathCmdlet('sha256sum', 'algorithm=', 'takes', 'algorithm'),
  'set-location cd sl chdir push-location pushd': definePathCmdlet('cd', 'passthru'),
  'select-string sls': {
    equivalent: 'grep',
    parameters: `${PATH_PARAMETERS} pattern=:-e simplematch:-F notmatch:-v list:-l casesensitive allmatches quiet raw noemphasis
      context= encoding= include= exclude= inputobject=`,
    positions: 'pattern path',
    pipe: 'searches',
  },
  'mkdir md': definePathCmdlet('mkdir', 'force:-p'),
  'invoke-webrequest invoke-restmethod iwr irm': {
    equivalent: 'curl',
    parameters:
      'uri@ outfile=:-o infile=:-T method=:-X body=:--data-raw headers= contenttype= timeoutsec= usebasicparsing',
    positions: 'uri',
  },
  'invoke-expression iex': { equivalent: 'pwsh', parameters: 'command=:-c', positions: 'command' },
  'get-location pwd gl': { equivalent: 'pwd' },
  'write-output echo write': { equivalent: 'echo' },
  'write-host': { equivalent: 'echo', parameters: 'object= foregroundcolor= backgroundcolor= separator= nonewline' },

  'set-content sc': {
    equivalent: defineEditingProgram(addContentWrites),
    parameters: CONTENT_PARAMETERS,
    positions: 'path value',
    pipe: 'searches',
  },
  'out-file': {
    equivalent: defineEditingProgram(addContentWrites),
    parameters: CONTENT_PARAMETERS,
    positions: 'path encoding',
  },
  'tee-object tee': {
    equivalent: defineEditingProgram(addContentWrites),
    parameters: CONTENT_PARAMETERS,
    positions: 'path',
  },
  'add-content ac': {
    equivalent: defineEditingProgram(createWriteHandler()),
    parameters: CONTENT_PARAMETERS,
    positions: 'path value',
  },
  'clear-content clc': definePathCmdlet(defineEditingProgram(addContentWrites), 'force', 'takes'),
  'new-item ni': definePathCmdlet(defineEditingProgram(addNewItemEffects), 'name= itemtype|type= value|target= force'),
  'rename-item ren rni': definePathCmdlet(
    defineEditingProgram(addRenameEffects),
    'newname= force passthru',
    'takes',
    'newname',
  ),
  'get-itemproperty gp get-acl': definePathCmdlet(defineReadOnlyProgram(addMetadataReads), 'name=', undefined, 'name'),
  'remove-itemproperty rp clear-item cli': definePathCmdlet(
    { operands: createWriteHandler(), risky: { destroys: '*' } },
    'name= force',
  ),
  'start-process start saps': {
    equivalent: {
      options: '--workingdirectory@ --redirectstandardinput< --redirectstandardoutput> --redirectstandarderror>',
      wrapper: { requiredRule: 'both' },
      risky: { privileged: '--verb runas' },
    },
    parameters: `filepath@ argumentlist|args@ verb= workingdirectory= windowstyle= wait nonewwindow passthru
      redirectstandardinput= redirectstandardoutput= redirectstandarderror=`,
    positions: 'filepath argumentlist',
  },

  // With any other argument than a block, it can call a method such as `Delete`.
  'foreach-object foreach %': {
    equivalent: defineReadOnlyProgram(ignoreOperands, '', { behavior: ({ args }) => args.length === 0 && 'read-only' }),
  },
  'where-object where ?': definePureCmdlet(`filterscript= property= value= not is isnot ${COMPARISONS}`, 'passes'),
  'select-object select': definePureCmdlet(
    'property= expandproperty= excludeproperty= first= last= skip= skiplast= index= unique',
    'passes',
  ),
  'sort-object sort': definePureCmdlet('property= descending unique casesensitive stable top= bottom=', 'passes'),
  'measure-object measure': definePureCmdlet('property= line word character sum average minimum maximum'),
  'group-object group': definePureCmdlet('property= noelement ashashtable asstring'),
  'compare-object compare': definePureCmdlet('referenceobject= differenceobject= property= includeequal'),
  'get-member gm': definePureCmdlet('name= membertype= static'),
  'format-table ft format-list fl format-wide fw': definePureCmdlet(
    'property= groupby= autosize wrap hidetableheaders force',
  ),
  'get-unique gu out-string out-host oh out-null': definePureCmdlet('asstring stream width= nonewline'),
  'convertto-json convertfrom-json': definePureCmdlet('depth= compress asarray ashashtable'),
  'write-error write-warning': definePureCmdlet('message='),
  'join-path split-path': definePureCmdlet('path= childpath= parent leaf leafbase extension qualifier resolve'),
  'get-date': definePureCmdlet('date= format= uformat= asutc'),
  'start-sleep sleep': definePureCmdlet('seconds= milliseconds|ms='),
  'get-command gcm': definePureCmdlet('name= verb= noun= commandtype= all syntax'),
  'get-process gps ps get-service gsv': definePureCmdlet('name= id= displayname='),
  'get-nettcpconnection': definePureCmdlet('localport= remoteport= localaddress= state= owningprocess='),
  'pop-location popd': definePureCmdlet(),
  'stop-process kill spps': { equivalent: { risky: { stops: '*' } } },
  'stop-computer restart-computer stop-service': { equivalent: { risky: { stops: '*' } } },
  'format-volume clear-disk clear-recyclebin': { equivalent: { risky: { destroys: '*' } } },
  'set-alias sal new-alias nal set-item si': { equivalent: { canRedefineCommands: () => true } },
}

/** The parameters of every cmdlet, which change only how it reports. */
export const COMMON_PARAMETERS = 'erroraction|ea= warningaction|wa= progressaction= verbose|vb confirm whatif|wi'

const toOptionTable = (parameters = ''): string =>
  parameters.replace(/(\w+)[\w|]*([=@]?)/g, (_, name: string, sign: string) => (sign === '@' ? '' : `--${name}${sign}`))

export const CMDLET_PROGRAMS: Programs = Object.fromEntries(
  Object.entries(CMDLETS).flatMap(([aliases, { equivalent, parameters }]) =>
    typeof equivalent === 'string'
      ? []
      : aliases
          .split(' ')
          .filter(name => name.includes('-'))
          .map(name => [name, { ...equivalent, options: `${toOptionTable(parameters)} ${equivalent.options ?? ''}` }]),
  ),
)

/** Maps each cmd builtin to the equivalent program and options. Unlisted switches are ignored. */
export const CMD_COMMANDS: Record<string, [program: string, switches?: Record<string, string>]> = {
  'del erase': ['rm', { s: '-r', f: '-f', q: '-f' }],
  'rd rmdir': ['rm', { s: '-r', q: '-f' }],
  'type more': ['cat'],
  copy: ['cp'],
  'move ren rename': ['mv'],
  'md mkdir': ['mkdir'],
  dir: ['ls'],
  'cd chdir pushd': ['cd'],
}
