import { NAME, NODE_RANGE } from '../base/package.ts'
import { t } from '../base/translate.ts'

// Bundled separately in Node 12 syntax. Runs instead of main.ts on an unsupported Node version.
const params = { found: process.versions.node, path: process.execPath, needed: NODE_RANGE }
process.stderr.write(`${NAME}: ${t('error.oldNode', params)}\n`)
process.exitCode = 1
