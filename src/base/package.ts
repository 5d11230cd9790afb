import { dirname } from 'node:path'
import manifest from '../../package.json' with { type: 'json' }

export const NAME = manifest.name
export const VERSION = manifest.version
export const NODE_RANGE = manifest.engines.node
export const MIN_DSH_VERSION = manifest.engines.dsh.replace('>=', '')

/**
 * The service that the plugin provides once it has loaded, and that `install` makes DSH's agent loop require. When it
 * is missing, DSH exits and prints only this name. Patch files store it, so it must never change.
 */
export const REQUIRED_SERVICE = `${NAME} (not loaded; run '${NAME} status' for the cause, or '${NAME} uninstall' to run agents without it)`

/** Relies on every bundle being directly in `dist/`. */
export const getPackageRoot = (): string => dirname(import.meta.dirname)
