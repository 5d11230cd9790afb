// Builds dist/: the plugin, the command, the policy's JSON Schema, and the licences of what is bundled.
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { toJsonSchema } from '@valibot/to-json-schema'
import { build } from 'esbuild'
import { lazyBuiltinsPlugin, BUNDLE_OPTIONS } from './bundle-options.mjs'

process.chdir(join(import.meta.dirname, '..'))
rmSync('dist', { recursive: true, force: true })

// For the code that runs before the Node version is checked, or after that check fails.
const LEGACY_NODE_OPTIONS = {
  ...BUNDLE_OPTIONS,
  format: 'cjs',
  target: 'node12.20',
  banner: {},
  define: { 'import.meta.dirname': '__dirname' },
}

const results = await Promise.all([
  // One file, since an upgrade replaces files under a running host. DSH 0.2.1 runs it on the Node that it has built in.
  build({
    ...BUNDLE_OPTIONS,
    target: 'node24',
    entryPoints: ['src/plugin/index.ts'],
    outfile: 'dist/plugin.js',
    plugins: [lazyBuiltinsPlugin],
  }),
  build({
    ...BUNDLE_OPTIONS,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/main.js',
    plugins: [lazyBuiltinsPlugin],
  }),
  build({ ...LEGACY_NODE_OPTIONS, entryPoints: ['src/cli/old-node.ts'], outfile: 'dist/old-node.cjs' }),
  build({
    ...LEGACY_NODE_OPTIONS,
    entryPoints: ['src/cli/bin.ts'],
    outfile: 'dist/bin.cjs',
    banner: { js: '#!/usr/bin/env node' },
  }),
])
chmodSync('dist/bin.cjs', 0o755)

const { outputFiles } = await build({
  ...BUNDLE_OPTIONS,
  entryPoints: ['src/policy/schema.ts'],
  banner: {},
  write: false,
})
const { policySchema } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`
)
writeFileSync(
  'dist/policy.schema.json',
  JSON.stringify({ title: 'dsh-guard-tui policy', ...toJsonSchema(policySchema) }, undefined, 2),
)

const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs))
const packages = new Set(inputs.flatMap(path => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []))
const notices = [...packages]
  .sort()
  .filter(existsSync)
  .map(directory => {
    const { name, version, license } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'))
    const file = readdirSync(directory).find(entry => /^licen[cs]e/i.test(entry))
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(directory, file), 'utf8').trim() : ''}`
  })
writeFileSync('dist/licenses.txt', `${notices.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`)
