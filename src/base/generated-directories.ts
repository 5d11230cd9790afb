// Directories that tools generate.

const DEPENDENCY_NAMES = new Set(
  'node_modules bower_components __pycache__ .pnpm-store .gradle .tox .next .nuxt .svelte-kit .turbo .parcel-cache'.split(
    ' ',
  ),
)
/** An environment's own directory can also hold a user's files, as after `python -m venv .`. */
const ENVIRONMENT_SUBDIRECTORY = /^(?:bin|lib|lib64|include|share|scripts|conda-meta)$/i

/** Whether a tool can create the directory `name` again. The predicates test for a name in it and beside it. */
export const isRegenerableDirectory = (
  name: string,
  hasChild: (name: string) => boolean,
  hasSibling: (name: string) => boolean,
): boolean =>
  DEPENDENCY_NAMES.has(name) ||
  hasChild('CACHEDIR.TAG') ||
  (name === 'target' && ['pom.xml', 'Cargo.toml', 'build.sbt'].some(hasSibling)) ||
  (ENVIRONMENT_SUBDIRECTORY.test(name) && ['pyvenv.cfg', 'conda-meta'].some(hasSibling))

/** The usual names of build output. People keep their own files under such names too, so checkpoints save them. */
export const isBuildOutputName = (name: string): boolean =>
  /^(?:dist|build|out|target|coverage|htmlcov|\.cache|\.?venv|.+\.egg-info)$/.test(name)
