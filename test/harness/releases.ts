import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { CHECKOUT, saveFile } from './test-environment.ts'

export const RELEASES = { '0.1.0': '530a6d7', '0.2.0': '5b4c506' }

/** A shallow clone or a source archive does not have those commits. */
export const HAS_HISTORY = spawnSync('git', ['cat-file', '-e', RELEASES['0.1.0']], { cwd: CHECKOUT }).status === 0

/** Returns `.toolchain/releases/<name>`. If it is missing, `populate` fills a staging directory that becomes it. */
function getCachedDirectory(name, populate) {
  const directory = join(CHECKOUT, '.toolchain/releases', name)
  if (existsSync(directory)) return directory
  mkdirSync(dirname(directory), { recursive: true })
  const stagingDirectory = mkdtempSync(`${directory}-`)
  try {
    populate(stagingDirectory)
    // Another test process may have filled the cache in the meantime.
    if (!existsSync(directory)) renameSync(stagingDirectory, directory)
  } finally {
    rmSync(stagingDirectory, { recursive: true, force: true })
  }
  return directory
}

/** Builds a release from the git history with this checkout's libraries. The build is cached by commit. */
export function buildRelease(version) {
  const directory = getCachedDirectory(`built-${RELEASES[version]}`, cwd => {
    const input = execFileSync('git', ['archive', RELEASES[version]], { cwd: CHECKOUT, maxBuffer: Infinity })
    execFileSync('tar', ['-x', '-C', cwd], { input })
    symlinkSync(join(CHECKOUT, 'node_modules'), join(cwd, 'node_modules'))
    execFileSync(process.execPath, ['scripts/build.mjs'], { cwd })
    rmSync(join(cwd, 'node_modules'))
  })
  return { bin: join(directory, 'dist/bin.cjs'), row: { id: 'dsh-guard-tui', name: join(directory, 'dist/plugin.js') } }
}

/** Installs a release with npm from its git URL, and returns its executable. The installation is cached by commit. */
export function installRelease(version) {
  const url = `git+file://${CHECKOUT}#${RELEASES[version]}`
  const prefix = getCachedDirectory(`installed-${RELEASES[version]}`, directory =>
    execFileSync('npm', ['install', '--global', '--prefix', directory, url], { stdio: 'pipe' }),
  )
  return join(prefix, 'bin/dsh-guard-tui')
}

/** `/srv/example` is the fixtures' placeholder for the root directory. */
export const relocateFixturePaths = (environment, bytes) =>
  bytes.toString().replaceAll('/srv/example', environment.stage.root)

/** Copies the session log `file` into `environment`. A host needs the returned `patches` to load it. */
export function restoreSession(environment, file) {
  const { workspace, home } = environment.stage
  const log = relocateFixturePaths(environment, gunzipSync(readFileSync(file)))
  const { id } = JSON.parse(log.split('\n', 1)[0])
  const root = join(home, 'sessions')
  saveFile(join(root, `-${workspace.replaceAll('/', '-')}--`, id, 'session.v4.jsonl'), log)
  return { id, patches: [{ id: 'session-persistence-jsonl', config: { root, compression: 'none' } }] }
}
