import { isBuiltin } from 'node:module'

/**
 * An ES module loads every built-in that it imports, and runs all their lazy getters, before it starts (about 70 ms).
 * This plugin turns those imports into `require` calls, which run only when the importing code does.
 */
export const lazyBuiltinsPlugin = {
  name: 'builtins-when-used',
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) =>
      isBuiltin(path) && kind === 'import-statement' ? { path, namespace: 'builtin' } : undefined,
    )
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}')`,
    }))
  },
}

/** A production bundle for Node, as an ES module. */
export const BUNDLE_OPTIONS = {
  bundle: true,
  platform: 'node',
  target: 'node26',
  format: 'esm',
  minify: true,
  metafile: true,
  legalComments: 'none',
  mainFields: ['module', 'main'],
  define: { 'process.env.NODE_ENV': '"production"', 'process.env.DEV': '"false"' },
  // Ink imports this only in development, and only where React's devtools are installed.
  external: ['./devtools.js'],
  // Bundled CommonJS still expects these.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url),__filename=import.meta.filename;",
  },
}
