import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline/promises'
import { describeError, UserFacingError } from '../../base/user-facing-error.ts'
import { getHomePaths } from '../../base/paths.ts'
import { ensurePrivateDirectory } from '../../base/private-directory.ts'
import { describeProblem, type Problem } from '../../base/problem.ts'
import { t } from '../../base/translate.ts'
import { changePolicyText } from '../../client/change-policy.ts'
import { mergePolicyTexts } from '../../policy/edit/merge-texts.ts'
import { isPolicyFileLost, getEffectivePolicyText } from '../../policy/effective-policy.ts'
import { parsePolicyFile } from '../../policy/parse.ts'
import { readYamlFile, getYamlText } from '../../policy/yaml/file.ts'
import { createStarterPolicy } from '../../formatters/starter-policy.ts'
import type { CommandHandler } from '../invocation.ts'
import { withHome } from '../open-home.ts'
import { printLine, printWarning } from '../output.ts'

async function openEditor(file: string): Promise<void> {
  const isWindows = process.platform === 'win32'
  const editor = process.env.VISUAL || process.env.EDITOR || (isWindows ? 'notepad' : 'vi')
  // `$EDITOR` is shell code by convention. `file` is passed in a variable, so the shell never parses it.
  const child = spawn(`${editor} ${isWindows ? '"%POLICY_COPY%"' : '"$POLICY_COPY"'}`, {
    shell: true,
    stdio: 'inherit',
    env: { ...process.env, POLICY_COPY: file },
  })
  const [code] = await once(child, 'exit')
  if (code !== 0) throw new UserFacingError('edit.editorFailed', { editor })
}

async function confirmRetry(): Promise<boolean> {
  if (!process.stdin.isTTY) return false
  const prompt = createInterface({ input: process.stdin, output: process.stderr })
  const reply = await prompt.question(`${t('edit.again')} `).catch(() => 'n')
  prompt.close()
  return !/^\s*[nнт否]/i.test(reply)
}

/** Reopens the editor until `draftPath` holds a valid policy, and returns its text. */
async function editUntilValid(draftPath: string, initialText: string): Promise<string> {
  for (;;) {
    await openEditor(draftPath)
    const source = readYamlFile(draftPath)
    if (getYamlText(source) === initialText && !parsePolicyFile(source).problems) return initialText
    const { policy, problems: errors } = parsePolicyFile(source)
    const problems: Problem[] = errors ?? [
      ...(policy.isEmpty ? [{ key: 'edit.leftEmpty' as const }] : []),
      // Bytes that were not UTF-8 have become U+FFFD, and a save would make that permanent.
      ...(getYamlText(source).includes('\ufffd') ? [{ key: 'policy.notUtf8' as const }] : []),
    ]
    if (problems.length === 0) return getYamlText(source)
    for (const problem of problems) printWarning(describeProblem(problem))
    if (!(await confirmRetry())) throw new UserFacingError('edit.notValid')
  }
}

export const runEditCommand: CommandHandler = invocation =>
  withHome(invocation, 'files', async home => {
    const { source } = home.files
    if (source.kind === 'unreadable' || isPolicyFileLost(source)) home.requirePolicy()
    const original = getEffectivePolicyText(home.files)
    const initialText = original || createStarterPolicy(false)
    // Not in the temp directory, where an agent could modify the draft before it is saved.
    const { guard } = getHomePaths(invocation.home)
    const draftPath = join(guard, `policy.edit-${process.pid}.yaml`)
    ensurePrivateDirectory(guard)
    writeFileSync(draftPath, initialText, { mode: 0o600 })
    try {
      const edited = await editUntilValid(draftPath, initialText)
      const isUnchanged = edited === initialText && !home.usesLastGood
      if (!isUnchanged) await changePolicyText(home.client, current => mergePolicyTexts(original, edited, current))
      printLine(t(isUnchanged ? 'edit.unchanged' : 'edit.saved', { path: home.policyPath }))
      rmSync(draftPath, { force: true })
      return 0
    } catch (error) {
      printWarning(describeError(error))
      if (getYamlText(readYamlFile(draftPath)) === initialText) rmSync(draftPath, { force: true })
      else printWarning(t('edit.copyKept', { path: draftPath }))
      return 1
    }
  })
