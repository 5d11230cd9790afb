// Simulates Windows and macOS paths for call analysis, on an in-memory file system.
import { posix, win32 } from 'node:path'
import { LINUX, MACOS, normalizeExecutionContext, WINDOWS } from '../../src/calls/platform.ts'
import { PolicyFixture } from './policy-fixture.ts'

const FILES = ['.env', 'README', 'secrets/key.txt', 'src/a.ts', 'build/out.js', 'caf\u00e9/menu']

/** `aliases` maps symlinks and 8.3 names to their targets. `looks` collects every accessed path. */
function createMemoryDisk(path, files, aliases, ignoresCase, lookups) {
  const key = text => (ignoresCase ? text.toLowerCase().normalize() : text)
  const all = new Map()
  for (const file of files)
    for (let current = file; !all.has(key(current)); current = path.dirname(current))
      all.set(key(current), { path: current, isFile: current === file })
  const real = inputPath => {
    lookups.push(inputPath)
    const absolutePath = path.resolve(inputPath)
    if (path.dirname(absolutePath) === absolutePath) return absolutePath
    const joined = path.join(real(path.dirname(absolutePath)), path.basename(absolutePath))
    return (
      Object.entries(aliases).find(([from]) => key(from) === key(joined))?.[1] ?? all.get(key(joined))?.path ?? joined
    )
  }
  const getEntry = inputPath => all.get(key(real(inputPath)))
  const listDescendants = directory =>
    [...all.values()]
      .map(each => path.relative(real(directory), each.path))
      .filter(relativePath => /^(?!\.\.|\w:|\\)./.test(relativePath))
  return {
    real,
    isDirectory: inputPath => getEntry(inputPath)?.isFile === false,
    stat: inputPath =>
      getEntry(inputPath) && {
        size: 1n,
        isFile: () => getEntry(inputPath).isFile,
        isDirectory: () => !getEntry(inputPath).isFile,
      },
    listNames: directory => listDescendants(directory).filter(relativePath => !relativePath.includes(path.sep)),
    walkDirectory: listDescendants,
    ignoresCase: directory => getEntry(directory) && ignoresCase,
    readText: () => undefined,
  }
}

class PlatformFixture extends PolicyFixture {
  lookups = []

  constructor(platform, path, workspace, homeDirectory, aliases, ignoresCase) {
    super()
    this.stage.remove()
    const dshHome = path.join(homeDirectory, '.dsh')
    const files = [
      ...FILES.map(file => path.join(workspace, file)),
      path.join(homeDirectory, '.ssh/id_rsa'),
      path.join(dshHome, 'cordis.patch.yml'),
    ]
    const disk = createMemoryDisk(path, files, aliases, ignoresCase, this.lookups)
    this.executionContext = normalizeExecutionContext({
      platform,
      workspace,
      workingDirectory: workspace,
      homeDirectory,
      dshHome,
      disk,
    })
    this.getProtectedPaths = () => ['guard', 'cordis.patch.yml'].map(name => path.join(dshHome, name))
    this.shell = platform.shell
  }
}

const MAC_LINKS = { '/etc': '/private/etc', '/tmp': '/private/tmp' }
const SHORT_NAMES = {
  'C:\\Work\\Proj\\ENV~1': 'C:\\Work\\Proj\\.env',
  'C:\\Work\\Proj\\SECRET~1': 'C:\\Work\\Proj\\secrets',
}

export const linux = new PlatformFixture(LINUX, posix, '/work/proj', '/home/me', {}, false)
export const macos = new PlatformFixture(MACOS, posix, '/Users/me/proj', '/Users/me', MAC_LINKS, true)
export const caseSensitiveMac = new PlatformFixture(MACOS, posix, '/Volumes/code/proj', '/Users/me', MAC_LINKS, false)
export const windows = new PlatformFixture(WINDOWS, win32, 'C:\\Work\\Proj', 'C:\\Users\\me', SHORT_NAMES, true)
