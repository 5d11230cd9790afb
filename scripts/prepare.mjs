// Builds the package when it is packed, or installed from a git URL.
import { execSync } from 'node:child_process'
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs'
import { basename, join } from 'node:path'

const root = join(import.meta.dirname, '..')
const runNpm = (command, stdio) => execSync(`npm ${command}`, { cwd: root, stdio, encoding: 'utf8' })

// For `npm install --global GIT_URL`, npm passes `--global` to the step that should fetch the dev dependencies.
// That step fetches none, and instead links the global directory to npm's temporary clone, which is deleted afterwards.
// This script runs within that step, and once more before the package is unpacked into the global directory.
if (!existsSync(join(root, 'node_modules', 'esbuild'))) {
  runNpm('install --global=false --prefix . --include=dev --ignore-scripts --no-save --no-audit --no-fund', 'inherit')
} else if (process.env.npm_config_global === 'true' && basename(root).startsWith('git-clone')) {
  const globalPackagePath = join(runNpm('root --global').trim(), 'dsh-guard-tui')
  if (existsSync(globalPackagePath) && realpathSync(globalPackagePath) === realpathSync(root)) {
    unlinkSync(globalPackagePath)
    mkdirSync(globalPackagePath)
  }
}
await import('./build.mjs')
