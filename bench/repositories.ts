import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { runTestGit, writeFiles } from '../test/harness/policy-fixture.ts'
import { printRow } from './measure.ts'

/** Commits `fileCount` generated files in `workspace`. */
export function generateRepository(workspace, fileCount) {
  for (let index = 0; index < fileCount; index++)
    writeFiles(workspace, [`packages/${index % 100}/src/${index % 10_000}/${index}.ts`], `export default ${index}\n`)
  runTestGit(workspace, 'init')
  runTestGit(workspace, 'add', '.')
  runTestGit(workspace, '-c', 'gc.auto=0', 'commit', '-qm', 'All')
  runTestGit(workspace, 'gc', '--quiet')
}

/** Replaces `workspace` with a clone of the repository `BENCH_REPOSITORY`. */
function cloneRealRepository(workspace) {
  rmSync(workspace, { recursive: true })
  mkdirSync(workspace)
  runTestGit(workspace, 'clone', '--quiet', '--no-hardlinks', process.env.BENCH_REPOSITORY, '.')
}

/** The large repositories, each as a label and a function that creates it in a workspace. */
export function listLargeRepositories() {
  const generated = ['100,000 generated files', workspace => generateRepository(workspace, 100_000)]
  if (existsSync(process.env.BENCH_REPOSITORY ?? '')) return [['a real repository', cloneRealRepository], generated]
  printRow('skipped: set BENCH_REPOSITORY to a git repository of 25,000 files or more')
  return [generated]
}
