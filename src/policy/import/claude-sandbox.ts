import { resolve } from 'node:path'
import { containsPath } from '../../base/paths.ts'
import type { RuleEntry } from '../schema.ts'
import { convertAllowedHost, convertPathSpec } from './claude-entries.ts'
import { FieldReader, toText } from './field-reader.ts'
import { withExceptions } from './imported-rules.ts'
import type { SettingsLayer } from './layers.ts'

export interface ClaudeLayer extends SettingsLayer {
  settings: FieldReader
  permissions: FieldReader
  sandbox: FieldReader
}

/** Credentials that Claude Code's sandbox hides by default. An approved unsandboxed retry reads them, hence `ask`. */
export const HIDDEN_CREDENTIALS: RuleEntry[] = [
  withExceptions(
    'read(~/.ssh)',
    ['*.pub', 'known_hosts', 'allowed_signers'].map(name => `read(~/.ssh/${name})`),
  ),
  ...`.aws .config/gcloud .azure .okta .vault-token .terraform.d/credentials.tfrc.json .terraformrc .gnupg
    .claude/.credentials.json`
    .split(/\s+/)
    .map(path => `read(~/${path})`),
]

/** In the sandbox's lists, unlike in permission rules, a leading `/` is the filesystem root. */
const toGlobs = (path: string, root: string, isProject: boolean): string[] =>
  /^(?:[/~]|[a-z]:[\\/])/i.test(path)
    ? [path.replace(/^\/\//, '/')]
    : convertPathSpec(`/${path.replace(/^\.(?:\/|$)/, '')}`, 'deny', { root, isProject })

/** For containment tests. An unknown workspace is assumed to be in the home directory. */
const resolvePath = (path: string, { root, homeDirectory }: SettingsLayer): string =>
  resolve(root === '.' ? resolve(homeDirectory, 'workspace') : root, path.replace(/^~(?=\/|$)/, homeDirectory))

/** The `allowRead` entries strictly inside `deniedPath`, as exceptions to a restriction of `owner`. */
function findReadExceptions(deniedPath: string, owner: ClaudeLayer, layers: readonly ClaudeLayer[]): string[] {
  const denied = resolvePath(deniedPath, owner)
  return layers.flatMap(layer =>
    layer.sandbox
      .getTable('filesystem')
      .getStrings('allowRead')
      .filter(path => {
        const allowed = resolvePath(path, layer)
        // A project's entry lifts another file's restriction only for the project's own directory.
        const applies = layer === owner || (layer.isTrusted && containsPath(layer.project ?? allowed, allowed))
        return applies && allowed !== denied && containsPath(denied, allowed)
      })
      .flatMap(path => toGlobs(path, layer.root, layer === owner && !!layer.project))
      .map(glob => `read(${glob})`),
  )
}

/** Restrictions are converted even if the sandbox is disabled, because any other project can enable it. */
export function convertSandbox(layer: ClaudeLayer, layers: readonly ClaudeLayer[], isEnabled: boolean): void {
  const { sandbox, imported, root, project } = layer
  const [filesystem, network] = [sandbox.getTable('filesystem'), sandbox.getTable('network')]
  const addRestriction = (
    verdict: 'ask' | 'deny',
    key: string,
    kinds: string[],
    path: string,
    except: string[] = [],
  ) => {
    const entries = toGlobs(path, root, !!project).flatMap(glob =>
      kinds.map(kind => withExceptions(`${kind}(${glob})`, kind === 'read' ? except : [])),
    )
    imported.addConverted(verdict, entries, 'sandbox', key, ['bash'])
  }
  const getPath = (entry: unknown) => toText(new FieldReader(entry).getValue('path') ?? entry)

  filesystem.getValue('allowRead')
  for (const path of filesystem.getStrings('denyRead'))
    addRestriction('deny', 'denyRead', ['read'], path, findReadExceptions(path, layer, layers))
  for (const path of filesystem.getStrings('denyWrite')) addRestriction('deny', 'denyWrite', ['write'], path)
  for (const entry of filesystem.getList('ask')) {
    const kinds = new FieldReader(entry).getValue('access') === 'write' ? ['write'] : ['read', 'write']
    addRestriction('ask', 'ask', kinds, getPath(entry), findReadExceptions(getPath(entry), layer, [layer]))
  }
  // Masking has no equivalent, so both modes deny.
  for (const entry of sandbox.getTable('credentials').getList('files'))
    addRestriction('deny', 'credentials.files', ['read'], getPath(entry))
  for (const host of network.getStrings('deniedDomains'))
    imported.addConverted('deny', [`url(${host})`], 'sandbox', 'deniedDomains', ['bash'])
  for (const host of network.getStrings('allowedDomains'))
    if (isEnabled)
      imported.addConverted('allow', [convertAllowedHost(host, ['web_fetch', 'mcp__*'])], 'sandbox', 'allowedDomains')
    else imported.recordSkipped('idle', 'sandbox', 'allowedDomains')
}
