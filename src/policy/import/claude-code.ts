import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { intersectWildcards } from '../../base/wildcard.ts'
import { isCallRule } from '../rules/call-rule.ts'
import { getEntryRule, VERDICTS, type RuleEntry } from '../schema.ts'
import { getStartRules } from '../starts.ts'
import { convertClaudeEntry, parseClaudeEntry, mapClaudeTool } from './claude-entries.ts'
import { convertSandbox, HIDDEN_CREDENTIALS, type ClaudeLayer } from './claude-sandbox.ts'
import { FieldReader } from './field-reader.ts'
import { ImportedRules, withExceptions } from './imported-rules.ts'
import { addStarts, OUTSIDE_READS, selectLayers, type SettingsLayer, type SettingsSource } from './layers.ts'

/** The tools for which Claude Code requires approval by default. */
const DEFAULT_ASK_RULES = ['group:changes', 'web_fetch', 'web_search']

/** The modes that a project cannot set, each with the setting that disables it. */
const USER_ONLY_MODES = new Map([
  ['auto', 'disableAutoMode'],
  ['bypasspermissions', 'disableBypassPermissionsMode'],
])

/** Matches the unconverted settings that may block a call in Claude Code. */
const RESTRICTIVE_KEY = /^(?:block|deny|denied|strict|allowManaged|allowUnsandboxed|failIf|envVars|awsPairs|sigv4)/i

function convertLists({ permissions, root, project, imported }: ClaudeLayer): void {
  const anchors = { root, isProject: !!project }
  for (const verdict of VERDICTS)
    for (const [index, rawEntry] of permissions.getStrings(verdict).entries()) {
      const location = `${verdict}[${index}]`
      const entries = rawEntry === '' ? undefined : convertClaudeEntry(rawEntry, verdict, anchors)
      const { tool, name } = parseClaudeEntry(rawEntry.replace(/\(.*/s, ''))
      const fallbackRules = /^mcp__[\w.*-]+$/.test(name) ? [`${tool}*`] : mapClaudeTool(name, verdict)
      if (typeof entries === 'string') imported.recordSkipped(entries, location, rawEntry)
      else if (entries) imported.addConverted(verdict, entries, location, rawEntry, fallbackRules)
    }
}

const getSandboxFlag = (layers: readonly ClaudeLayer[], key: string): boolean =>
  layers.map(({ sandbox }) => sandbox.getValue(key)).findLast(value => value !== undefined) === true

const getMode = ({ permissions }: ClaudeLayer): string | undefined =>
  permissions.getStrings('defaultMode')[0]?.toLowerCase()

/** The allows that the mode and the sandbox of merged layers imply. */
function getImpliedAllows(layers: readonly ClaudeLayer[]): string[] | undefined {
  const layer = layers.findLast(getMode)
  const isSandboxed = getSandboxFlag(layers, 'enabled')
  if (!layer && !isSandboxed) return undefined
  const mode = (layer && getMode(layer)) ?? ''
  const disablingKey = USER_ONLY_MODES.get(mode)
  const isAuto =
    disablingKey &&
    !layer?.project &&
    !layers.some(each => each.permissions.getValue(disablingKey) ?? each.settings.getValue(disablingKey))
  const { allow } = getStartRules(isAuto ? 'auto' : mode === 'acceptedits' ? 'edits' : 'careful')
  const isAutoAllowed = isSandboxed && mode !== 'plan' && getSandboxFlag(layers, 'autoAllowBashIfSandboxed')
  return isAutoAllowed && !isAuto ? ['group:confined', ...allow] : allow
}

/** Whether the rule `allowed` could override the tool-level `ask` rule `asked`. */
function canOverrideAsk(allowed: string, asked: string): boolean {
  if (isCallRule(allowed) && !allowed.startsWith('bash(')) return true
  const splitLiterals = (rule: string) => rule.toLowerCase().split('*')
  return intersectWildcards(splitLiterals(asked), splitLiterals(allowed.replace(/\(.*|^group:.*/s, ''))) !== undefined
}

/** In Claude Code, a tool-level `ask` overrides every file's allows. Here `allow` wins, so it needs exceptions. */
export function preserveAskPrecedence(files: readonly ImportedRules[]): void {
  const asked = files.flatMap(file => file.askedTools)
  const addAskExceptions = (entry: RuleEntry) =>
    withExceptions(
      entry,
      asked.filter(tool => canOverrideAsk(getEntryRule(entry), tool)),
    )
  for (const { rules } of files) if (rules.allow) rules.allow = rules.allow.map(addAskExceptions)
}

function parseLayer(source: SettingsSource): ClaudeLayer {
  const { path, text } = source
  const errors: ParseError[] = []
  const settings = new FieldReader(parse(text, errors, { allowTrailingComma: true }))
  const [error] = errors
  if (error) {
    const line = text.slice(0, error.offset).split(/\r\n?|\n/).length
    throw new UserFacingError('import.badJson', { path, line, cause: printParseErrorCode(error.error) })
  }
  if (!['permissions', 'sandbox'].some(key => typeof settings.getValue(key) === 'object'))
    throw new UserFacingError('import.noPermissions', { path })
  const [permissions, sandbox] = [settings.getTable('permissions'), settings.getTable('sandbox')]
  return { ...source, settings, permissions, sandbox, imported: new ImportedRules(source.isTrusted) }
}

function convertLayer(layer: ClaudeLayer, layers: readonly ClaudeLayer[]): void {
  const { settings, permissions, sandbox, project, imported } = layer
  const merged = selectLayers(layers, project)
  const isSandboxed = getSandboxFlag(merged, 'enabled')
  convertLists(layer)
  convertSandbox(layer, layers, isSandboxed)
  if (sandbox.getValue('enabled') === true) imported.addImplied('ask', HIDDEN_CREDENTIALS)
  for (const key of ['enabled', 'autoAllowBashIfSandboxed'])
    if (sandbox.getValue(key) !== undefined) imported.countConverted()
  for (const key of USER_ONLY_MODES.values()) if (permissions.getValue(key)) imported.countConverted()

  const mode = getMode(layer)
  if (mode && project && USER_ONLY_MODES.has(mode)) imported.recordSkipped('idle', 'permissions', 'defaultMode')
  else if (mode === 'acceptedits' && !layer.isTrusted) imported.recordSkipped('untrusted', 'permissions', 'defaultMode')
  else if (mode) imported.countConverted()

  if (permissions.getValue('blockReadsOutsideWorkingDirectories')) {
    imported.addConverted('deny', OUTSIDE_READS.fileTools, '', '')
    const isEnforced = layers.some(each => each.sandbox.getValue('enabled') === true)
    imported.addImplied(isEnforced ? 'deny' : 'ask', OUTSIDE_READS.processes)
  }
  if (permissions.getValue('blockWritesOutsideWorkingDirectories'))
    imported.addConverted('deny', [withExceptions('group:outside', ['bash', 'mcp__*'])], '', '')

  for (const [section, fields] of Object.entries({ permissions, sandbox }))
    for (const key of fields.unreadKeys)
      imported.recordSkipped(RESTRICTIVE_KEY.test(key) ? 'unenforced' : 'foreign', section, key)
  for (const event of settings.getTable('hooks').unreadKeys)
    imported.recordSkipped(/^(?:pre|permission)/i.test(event) ? 'unenforced' : 'foreign', 'hooks', event)
  if (permissions.getList('allow').length > 0 || mode || isSandboxed) imported.addImplied('ask', DEFAULT_ASK_RULES)
}

/** Converts `settings.json` files, given in ascending precedence. Call `preserveAskPrecedence` afterwards. */
export function convertClaudeSettings(sources: readonly SettingsSource[]): SettingsLayer[] {
  const layers = sources.map(parseLayer)
  for (const layer of layers) convertLayer(layer, layers)
  addStarts(layers, getImpliedAllows)
  return layers
}
