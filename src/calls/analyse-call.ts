import { resolve } from 'node:path/posix'
import { isLocalOrPrivateHost, normalizeHost } from '../base/addresses.ts'
import { truncateText } from '../base/escape.ts'
import { findDirectEffect } from './program-effects.ts'
import { OperationCollector, AnalysisLimitError, type PathDetails, type OperationScope } from './operation-collector.ts'
import type { CallAnalysis, PathOperation, ExecutionContext, ToolOperation, UrlOperation } from './operations.ts'
import { listPatchPaths, parsePatch, type ProposedEdit } from './patch-format.ts'
import { parseFileUrlPath } from './programs/command-effects.ts'
import { analyseLine } from './shell/line.ts'
import { getToolEntry, type FileInput } from './tools.ts'
import { UNRESOLVED, createWord } from './words.ts'

/** The call that is being analysed. Its operations are added to `collector`, and belong to `owner`. */
interface ToolCall {
  tool: string
  fields: Record<string, unknown>
  collector: OperationCollector
  owner: ToolOperation
  scope: OperationScope
}

export const RETAINED_VARIABLES = 'the variables of an earlier program'

/** The keys by which an unknown tool's arguments are recognised, in `snake_case`. */
const PATH_KEY =
  /(?:^|_)(?:(?:file)?paths?|files?|filenames?|file_names?|dirs?|director(?:y|ies)|folders?|cwd)$|^(?:source|destination|src|dest|dst)$/
const URL_KEY = /(?:^|_)(?:urls?|href|host|hostname|domain)$/
const CONTENT_KEY = /^(?:contents?|(?:old|new)_(?:text|string)|encoding)$/
/** A tool with a matching name only reads its path arguments. Any other may also write them. */
const READ_TOOL_NAME = /^(?:read|list|get|search|view|find|stat|directory_tree|present|lsp)(?:_|$)/
/** A tool with a matching name deletes or overwrites its path arguments. */
const DESTRUCTIVE_TOOL_NAMES = [
  [/(?:delete|remove)_(?:files?|dir|directory|folder|path)$/, 'deleted'],
  [/(?:write|create)_file$/, 'replaced'],
] as const
const PATH_PATTERN = /^(?:(?:~|\.{0,2}|[a-z]:)\/|(?:~|\.{1,2}|[a-z]:|\\)\\)[^\n]*$/i

const expandTilde = (path: string, { executionContext }: OperationCollector): string =>
  path.replace(/^~(?=[\\/]|$)/, () => executionContext.homeDirectory)

/** Lists the operations of a tool call. Executes nothing, and accesses the disk only through `executionContext`. */
export function analyseCall(tool: string, args: unknown, executionContext: ExecutionContext): CallAnalysis {
  const collector = new OperationCollector(executionContext)
  const owner = collector.addOperation<ToolOperation>({
    kind: 'tool',
    text: tool,
    requiresAllowRule: true,
    readOnly: false,
  })
  const fields = typeof args === 'object' && args !== null ? (args as ToolCall['fields']) : {}
  const scope = { workingDirectories: [executionContext.workingDirectory] }
  try {
    collectOperations({ tool: tool.toLowerCase(), fields, collector, owner, scope })
  } catch (error) {
    // The parser and our walk both recurse once for each level of nesting.
    if (!(error instanceof AnalysisLimitError || error instanceof RangeError)) throw error
    collector.addUnknown(typeof fields.command === 'string' ? fields.command : tool)
  }
  return { arguments: args, operations: collector.operations, executionContext }
}

function collectOperations(call: ToolCall): void {
  const { fields, collector, owner } = call
  const { persistent } = collector.executionContext
  const entry = getToolEntry(call.tool)
  switch (entry.input) {
    case 'shell':
      if (typeof fields.command !== 'string') return collectByArgumentNames(call)
      owner.requiresAllowRule = false
      return analyseLine(collector, fields.command.toWellFormed(), { isPowerShell: entry.isPowerShell, persistent })
    case 'terminal':
      if (typeof fields.text !== 'string') return collectByArgumentNames(call)
      // Any program may be running in that terminal, so no command rule can allow this call.
      return analyseLine(collector, fields.text.toWellFormed(), { persistent: true, isIndirect: true })
    case 'program':
      return collectProgram(call)
    case 'url':
      return collectFetch(call)
    case 'patch':
      return collectPatch(call)
    case 'accessRequest':
      return collectAccessRequest(call)
    case 'file':
      return collectFileAccess(call, entry)
    case undefined:
      return collectByArgumentNames(call)
  }
}

function addFile(call: ToolCall, kind: PathOperation['kind'], path: string, details?: PathDetails): PathOperation[] {
  const { collector, owner, scope } = call
  // Node replaces a lone surrogate before the system call, whereas `Disk` would decode it as a raw byte.
  const addPath = (candidatePath: string) =>
    collector.addPathOperations(kind, createWord(candidatePath.toWellFormed()), scope, { owner, ...details })
  const operations = addPath(path)
  if (operations.length > 0 || path === '') return operations
  // DSH normalizes a path first, so one that exceeds the length limit as given can still name a file.
  return addPath(resolve(collector.joinPath(collector.executionContext.workingDirectory, path)))
}

/** A program's tool calls are evaluated individually, so only its direct effects count here. */
function collectProgram({ tool, fields: { code }, collector, owner }: ToolCall): void {
  if (typeof code !== 'string') return
  const effect =
    findDirectEffect(code) ?? (collector.executionContext.isRuntimeTainted ? RETAINED_VARIABLES : undefined)
  owner.shellEquivalent = effect === undefined ? undefined : truncateText(effect, 80)
  if (effect !== undefined) owner.text = `${tool}: ${owner.shellEquivalent}`
}

function collectFetch(call: ToolCall): void {
  collectByArgumentNames(call)
  const { operations, executionContext } = call.collector
  const hosts = operations.flatMap(each => (each.kind === 'url' && each.url ? normalizeHost(each.url.hostname) : []))
  call.owner.shellEquivalent = hosts.find(isLocalOrPrivateHost) ?? executionContext.privateAddress
}

function collectAccessRequest(call: ToolCall): void {
  for (const path of [call.fields.paths].flat().filter(each => typeof each === 'string')) {
    const expandedPath = expandTilde(path, call.collector)
    addFile(call, 'read', expandedPath, { tree: true })
    // Speculative, so that read access can still be requested where only writes are denied.
    addFile(call, 'write', expandedPath, { isSpeculative: true })
  }
}

function collectFileAccess(call: ToolCall, { pathKey, access, readCommand, createCommand }: FileInput): void {
  const { fields, owner } = call
  const path = fields[pathKey] ?? '.'
  if (typeof path !== 'string') return
  const isRead = access === 'read' || access === 'list' || (!!readCommand && fields.command === readCommand)
  const contentLoss = access === 'write' ? 'replaced' : undefined
  owner.effects = addFile(call, isRead ? 'read' : 'write', path, { contentLoss, isMetadataOnly: access === 'list' })
  owner.readOnly = isRead
  // An edit reveals the surrounding lines, and whether the old text matched.
  if (!isRead && access === 'edit' && !(createCommand && fields.command === createCommand)) addFile(call, 'read', path)
}

function collectPatch(call: ToolCall): void {
  const getNamedPaths = () =>
    Object.values(call.fields).flatMap(value => (typeof value === 'string' ? listPatchPaths(value) : []))
  call.owner.effects =
    parsePatch(call.fields.input)?.flatMap(edit => collectEdit(call, edit)) ??
    // A patch that does not parse may modify any file.
    [...new Set([...getNamedPaths(), UNRESOLVED])].flatMap(path => {
      addFile(call, 'read', path)
      return addFile(call, 'write', path)
    })
}

/** Returns the write operations of one edit in a patch. */
function collectEdit(call: ToolCall, { path, oldText, deletes, movedFrom }: ProposedEdit): PathOperation[] {
  if (oldText === null) return addFile(call, 'write', path, { contentLoss: deletes ? 'deleted' : 'replaced' })
  // An update reveals whether the old text matched.
  const [source] = addFile(call, 'read', movedFrom ?? path)
  if (movedFrom === undefined) return addFile(call, 'write', path)
  const sourceWrites = addFile(call, 'write', movedFrom)
  const targetWrites = addFile(call, 'write', path, { contentLoss: 'replaced', from: source?.real, isMove: true })
  call.collector.markReplaced(targetWrites)
  return [...sourceWrites, ...targetWrites]
}

function* iterateLeaves(
  value: unknown,
  key: string,
  collector: OperationCollector,
): Generator<[key: string, value: unknown]> {
  collector.consumeSteps(1)
  if (typeof value !== 'object' || value === null) yield [key, value]
  else
    for (const [childKey, each] of Object.entries(value))
      yield* iterateLeaves(each, Array.isArray(value) ? key : childKey, collector)
}

/** Infers the operations of an unknown tool, such as an MCP server's, from its argument names and values. */
function collectByArgumentNames({ tool, fields, collector, owner, scope }: ToolCall): void {
  const kinds = READ_TOOL_NAME.test(tool.split('__').at(-1) ?? '') ? (['read'] as const) : (['read', 'write'] as const)
  const effects: (PathOperation | UrlOperation)[] = []
  let areEffectsComplete = true
  for (const [name, value] of iterateLeaves(fields, '', collector)) {
    const key = name.replace(/(?<=[a-z])(?=[A-Z])|-/g, '_').toLowerCase()
    if (typeof value !== 'string' || value === '' || CONTENT_KEY.test(key)) continue
    const text = value.trim()
    if (/^(?:command|cmd)$/.test(key)) analyseLine(collector, text, { isSpeculative: true, isIndirect: true })
    const isFileUrl = /^file:/i.test(text)
    if (!isFileUrl && (/^[a-z][a-z\d+.-]{1,20}:\/\/\S+$/i.test(text) || URL_KEY.test(key))) {
      effects.push(collector.addUrl(createWord(text.replace(/^(https?):[/\\]*/i, '$1://')), scope, owner))
    } else if (isFileUrl || PATH_KEY.test(key) || PATH_PATTERN.test(text)) {
      const path = isFileUrl ? parseFileUrlPath(text) : expandTilde(text, collector)
      const isRecursive = /move|rename|delete|remove/.test(tool)
      // An MCP server resolves relative paths against its own working directory.
      const isAbsolute = collector.joinPath('/a:/a', path) === collector.joinPath('/b:/b', path)
      const contentLoss = isAbsolute ? DESTRUCTIVE_TOOL_NAMES.find(([pattern]) => pattern.test(tool))?.[1] : undefined
      const details = { read: { owner }, write: { owner, tree: isRecursive, contentLoss } }
      const operations = kinds.flatMap(kind =>
        collector.addPathOperations(kind, createWord(path), scope, details[kind]),
      )
      effects.push(...operations.filter(operation => operation.kind === kinds.at(-1)))
      areEffectsComplete &&= isAbsolute
    } else areEffectsComplete = false
  }
  if (areEffectsComplete) owner.effects = effects
}
