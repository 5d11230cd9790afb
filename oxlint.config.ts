import { defineConfig } from 'oxlint'

const BACKEND = 'confinement/backend'
const SPEC = 'confinement/spec'

/** The directories of `src`, each with those that it may import. */
const LAYERS: Record<string, string[]> = {
  base: [],
  calls: ['base'],
  checkpoints: ['base'],
  [BACKEND]: ['base'],
  policy: ['base', 'calls', BACKEND],
  [SPEC]: ['base', 'calls', BACKEND, 'policy'],
  ipc: ['base', BACKEND, 'policy'],
  store: ['base', BACKEND, 'policy', 'ipc'],
  formatters: ['base', BACKEND, 'policy', 'ipc'],
  plugin: ['base', 'calls', 'checkpoints', BACKEND, SPEC, 'policy', 'ipc', 'store', 'formatters'],
  client: ['base', 'calls', 'checkpoints', BACKEND, SPEC, 'policy', 'ipc', 'store', 'formatters'],
  tui: ['base', 'calls', BACKEND, 'policy', 'ipc', 'formatters', 'client'],
  cli: ['base', 'calls', BACKEND, 'policy', 'ipc', 'store', 'formatters', 'client', 'tui', 'demo'],
  demo: ['base', BACKEND],
}

const forbid = (message: string, ...group: string[]) => ({ group, message })

const NO_REACT = forbid('Only src/tui loads React.', 'ink', 'react', 'react/*')
const NO_DSH_PACKAGE = { ...forbid('The plugin imports no DSH package.', '@deepseek-ai/*'), allowTypeImports: true }
const NO_DSH_SERVICES = forbid(
  "Only src/plugin/dsh knows DSH's services.",
  '**/dsh/services.ts',
  '**/dsh/generation*',
  '**/dsh/generations/**',
)
const NO_SIBLINGS = forbid(
  'Only the files directly in src/plugin connect these directories.',
  '../filter/**',
  '../requests/**',
  '../loading/**',
)
const ONLY_PROTOCOL_TYPES = forbid(
  'The TUI reaches a home only through src/client.',
  '**/ipc/*',
  '!**/ipc/{agent,audit-record,changes,grant,request,usage,*-protocol}.ts',
)
const NO_STATE = forbid(
  'A view gets plain props.',
  '**/*-screen.tsx',
  '**/shared-state.ts',
  '**/app-state.ts',
  '**/client/home-state.ts',
)
const NO_PLAIN_STAT = {
  name: 'node:fs',
  importNames: ['statSync', 'lstatSync', 'fstatSync'],
  message: "Use base/file-stats.ts: a plain stat can break DSH's module loader.",
}

const NO_IO = ['node:fs', 'node:fs/promises', 'node:child_process'].map(name => ({
  name,
  allowTypeImports: true,
  message: 'The evaluation reads the disk through ExecutionContext.disk, and git through ExecutionContext.git.',
}))
const EVALUATION_LAYERS = ['calls', 'policy', SPEC]

/** An override replaces a rule's whole configuration, so each one restates the restrictions of its `layer`. */
function restrictImports(
  layer: string,
  files: string[],
  patterns: object[],
  allowsIo = !EVALUATION_LAYERS.includes(layer),
) {
  const allowed = LAYERS[layer] ?? []
  const forbidden = Object.keys(LAYERS).filter(name => name !== layer && !allowed.includes(name))
  const layering = forbid(
    `src/${layer} imports only libraries and: ${allowed.join(', ')}.`,
    ...forbidden.map(name => `**/${name}/**`),
  )
  const runsInDsh = layer === 'plugin' || LAYERS.plugin?.includes(layer)
  const options = {
    patterns: [layering, ...(layer === 'tui' ? [ONLY_PROTOCOL_TYPES] : [NO_REACT]), NO_DSH_PACKAGE, ...patterns],
    paths: !allowsIo ? NO_IO : runsInDsh ? [NO_PLAIN_STAT] : [],
  }
  return { files, rules: { 'no-restricted-imports': ['error', options] } }
}

export default defineConfig({
  plugins: ['typescript', 'oxc', 'import', 'react'],
  env: { node: true, es2026: true },
  globals: { NodeJS: 'readonly' },
  categories: { correctness: 'error' },
  rules: {
    'typescript/no-explicit-any': 'error',
    'typescript/consistent-type-imports': ['error', { fixStyle: 'inline-type-imports' }],
    'typescript/no-import-type-side-effects': 'error',
    'no-undef': 'error',
    'typescript/no-non-null-assertion': 'error',
    'import/no-cycle': 'error',
    'no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
  },
  ignorePatterns: ['dist'],
  overrides: [
    ...Object.keys(LAYERS).map(layer => restrictImports(layer, [`src/${layer}/**`], [NO_DSH_SERVICES])),
    restrictImports(
      'plugin',
      ['src/plugin/filter/**'],
      [NO_DSH_SERVICES, { ...NO_SIBLINGS, group: ['../requests/**'] }],
    ),
    restrictImports('plugin', ['src/plugin/{loading,requests,dsh,confinement}/**'], [NO_DSH_SERVICES, NO_SIBLINGS]),
    restrictImports('tui', ['src/tui/**/*-view.tsx', 'src/tui/parts/**'], [NO_STATE]),
    restrictImports('policy', ['src/policy/{yaml/file,import/sources}.ts'], [NO_DSH_SERVICES], true),
    { files: ['src/**'], rules: { 'no-console': 'error' } },
  ],
})
