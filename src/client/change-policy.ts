import { UserFacingError } from '../base/user-facing-error.ts'
import { describeProblem } from '../base/problem.ts'
import { revertChange } from '../policy/edit/changes.ts'
import { rewritePolicyText, type PolicyChange } from '../policy/edit/rewrite.ts'
import { isPolicyFileLost, getEffectivePolicy, getEffectivePolicyText } from '../policy/effective-policy.ts'
import type { PresetPalette } from '../policy/palette.ts'
import { parsePolicy } from '../policy/parse.ts'
import { EMPTY_POLICY } from '../policy/policy.ts'
import { findPermissionExpansions, type PermissionExpansion } from '../policy/permission-expansions.ts'
import { getYamlText } from '../policy/yaml/file.ts'
import type { HomeClient } from './home-client.ts'

/** Each conflict means that another writer succeeded, so only continuous writes exhaust this limit. */
const MAX_SAVE_ATTEMPTS = 100

export interface SavedPolicyChange {
  before: string
  after: string
}

export type PolicyTextEdit = (text: string) => string

/** Applies `edit` to the effective policy text, and retries on a concurrent write. */
export async function changePolicyText(client: HomeClient, edit: PolicyTextEdit): Promise<SavedPolicyChange> {
  for (let attempt = 0; attempt < MAX_SAVE_ATTEMPTS; attempt++) {
    const files = await client.call('readPolicy', null)
    const { source } = files
    // There is no base text to edit if the file is unreadable, or lost without a last good version.
    const [problem] =
      source.kind === 'unreadable' || isPolicyFileLost(source) ? (getEffectivePolicy(files).problems ?? []) : []
    if (problem) throw new UserFacingError('edit.invalidFile', { cause: describeProblem(problem) })
    const before = getEffectivePolicyText(files)
    const after = edit(before)
    const expected = { file: getYamlText(source), inForce: before }
    if (after === expected.file || (await client.call('savePolicy', { expected, text: after })) === 'saved')
      return { before, after }
  }
  throw new UserFacingError('edit.keepsChanging')
}

export const changePolicy = (client: HomeClient, change: PolicyChange): Promise<SavedPolicyChange> =>
  changePolicyText(client, text => rewritePolicyText(text, change))

/** Reverts one save and preserves later changes. */
export function createUndoEdit({ before, after }: SavedPolicyChange): PolicyTextEdit {
  const [rulesBefore = {}, rulesAfter = {}] = [before, after].map(text => parsePolicy(text).policy?.rules)
  return text =>
    text === after && Object.keys(rulesBefore).length > 0
      ? before
      : rewritePolicyText(text, revertChange(rulesBefore, rulesAfter))
}

export function findExpansionsBetweenTexts(
  before: string,
  after: string,
  presets: readonly PresetPalette[],
): PermissionExpansion[] {
  const [policyBefore = EMPTY_POLICY, policyAfter = EMPTY_POLICY] = [before, after].map(
    text => parsePolicy(text).policy,
  )
  return findPermissionExpansions(policyBefore, policyAfter, presets)
}

/** Saves `edit` if all its permission expansions are in `confirmed`. Otherwise returns all its expansions. */
export async function saveIfConfirmed(
  client: HomeClient,
  edit: PolicyTextEdit,
  presets: readonly PresetPalette[],
  confirmed: readonly PermissionExpansion[],
): Promise<SavedPolicyChange | PermissionExpansion[]> {
  const accepted = new Set(confirmed.map(expansion => JSON.stringify(expansion)))
  let expansions: PermissionExpansion[] = []
  const unconfirmedError = new Error('unconfirmed')
  try {
    return await changePolicyText(client, before => {
      const after = edit(before)
      expansions = findExpansionsBetweenTexts(before, after, presets)
      if (expansions.some(expansion => !accepted.has(JSON.stringify(expansion)))) throw unconfirmedError
      return after
    })
  } catch (error) {
    if (error !== unconfirmedError) throw error
    return expansions
  }
}

/** Restores a backup of the policy. `version` 1 is the newest. */
export async function restorePolicy(client: HomeClient, version = 1): Promise<SavedPolicyChange> {
  const { source } = (await client.call('policyVersions', null))[version - 1] ?? {}
  if (source?.kind !== 'text') throw new UserFacingError('restore.noVersion', { version })
  return changePolicyText(client, () => source.text)
}
