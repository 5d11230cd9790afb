import { mkdirSync } from 'node:fs'
import { enableCompileCache } from 'node:module'
import { statDirectory, isOwnedByCurrentUser } from '../base/file-stats.ts'
import { getHomePaths, resolveHome } from '../base/paths.ts'
import { findCommandIndex } from './option-table.ts'

/**
 * Caches in `guard/cache`, if `guard` exists and belongs to the current user. Node's default is the temp directory,
 * where a sandboxed agent could plant compiled code.
 */
function enableHomeCompileCache(args: string[]): void {
  // Node has already applied `NODE_COMPILE_CACHE`, and `demo` must not write to the real home.
  if (process.env.NODE_COMPILE_CACHE || args[findCommandIndex(args)] === 'demo') return
  const { guard, cache } = getHomePaths(resolveHome())
  const stat = statDirectory(guard)
  if (!stat || !isOwnedByCurrentUser(stat)) return
  try {
    mkdirSync(cache, { recursive: true, mode: 0o700 })
    enableCompileCache(cache)
  } catch {
    // A read-only home only makes startup slower.
  }
}

/** `specifier` is relative to dist/. esbuild does not follow a variable, so each target stays a separate bundle. */
const importBundle = (specifier: string) => import(specifier)

if (parseInt(process.versions.node) < 26) void importBundle('./old-node.cjs')
else {
  enableHomeCompileCache(process.argv.slice(2))
  void importBundle('./main.js')
}
