import { describeProblem } from '../base/problem.ts'
import { parsePolicy, parsePolicyFile, type PolicyParseResult } from './parse.ts'
import { getYamlText, type YamlFile } from './yaml/file.ts'

/** The policy file and its fallback. */
export interface PolicyFiles {
  source: YamlFile
  /** The last valid version. Set only while `isPolicyFileLost(source)`, and `missing` if there never was one. */
  lastGood?: YamlFile
}

/** Whether the file is missing, empty or a dangling link, as after an editor's save, a full disk, a move or `rm`. */
export const isPolicyFileLost = (source: YamlFile): boolean =>
  source.kind === 'unreadable'
    ? source.problem.key === 'policy.danglingLink'
    : !!parsePolicyFile(source).policy?.isEmpty

/** The text of `lastGood`, or undefined if it has no key other than `version`. */
export function getFallbackPolicyText({ lastGood }: PolicyFiles): string | undefined {
  const rules = lastGood?.kind === 'text' ? parsePolicy(lastGood.text).policy?.rules : undefined
  return lastGood && Object.keys(rules ?? {}).some(key => key !== 'version') ? getYamlText(lastGood) : undefined
}

/** The policy that a host started now would enforce. An unreadable `lastGood` is reported as a problem. */
export function getEffectivePolicy(files: PolicyFiles): PolicyParseResult {
  const { source, lastGood } = files
  const [problem] = (lastGood && parsePolicyFile(lastGood).problems) ?? []
  if (problem) return { problems: [{ key: 'policy.backupUnreadable', params: { cause: describeProblem(problem) } }] }
  const text = getFallbackPolicyText(files)
  return text === undefined ? parsePolicyFile(source) : parsePolicy(text)
}

/** The text that an edit starts from. */
export const getEffectivePolicyText = (files: PolicyFiles): string =>
  getFallbackPolicyText(files) ?? getYamlText(files.source)
