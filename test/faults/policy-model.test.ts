import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { UserFacingError } from '../../src/base/user-facing-error.ts'
import { getHomePaths } from '../../src/base/paths.ts'
import { IsolatedEnvironment } from '../../src/demo/isolated-environment.ts'
import { changePolicy, changePolicyText, saveIfConfirmed } from '../../src/client/change-policy.ts'
import { LocalHome } from '../../src/client/local/local-home.ts'
import { LivePolicy } from '../../src/plugin/live-policy.ts'
import { rewritePolicyText } from '../../src/policy/edit/rewrite.ts'
import { evaluatePolicy, createDefaultCaller } from '../../src/policy/evaluate-policy.ts'
import { Policy, ROLES } from '../../src/policy/policy.ts'
import { findPermissionExpansions } from '../../src/policy/permission-expansions.ts'
import { layeredTools, rulesArbitrary } from '../harness/arbitraries.ts'

const RANK = { deny: 0, ask: 1, allow: 2 }
/** Also tools that no policy names, as a server that connects later would bring. */
const TOOLS = [
  ...layeredTools.map(({ name, layer }) => ({ name, own: layer === 'own' })),
  ...['later', 'mcp__db__later', 'mcp__new__get_rows'].map(name => ({ name })),
]

/** The verdict rank of every preset, role and tool, with `subagentEscalation` on. */
function getAccessRanks(policy) {
  const escalated = policy && new Policy({ ...policy.rules, subagentEscalation: true })
  return [null, 'standard', 'cordis'].flatMap(preset =>
    ROLES.flatMap(role =>
      TOOLS.map(tool => {
        const { verdict, offRule } = evaluatePolicy(escalated, createDefaultCaller({ preset, role }), {
          tool,
          isListed: true,
        })
        return offRule ? RANK.deny : RANK[verdict]
      }),
    ),
  )
}
const isWider = (after, before) => after.some((rank, index) => rank > before[index])

test('every increase in access is reported as a permission expansion, even with no palette', async () => {
  await fc.assert(
    fc.property(rulesArbitrary, rulesArbitrary, (a, b) => {
      const [before, after] = [new Policy(a), new Policy(b)]
      if (isWider(getAccessRanks(after), getAccessRanks(before)))
        expect(findPermissionExpansions(before, after, [])).not.toEqual([])
      expect(findPermissionExpansions(before, before, [])).toEqual([])
    }),
  )
})

const step = fc.record({
  kind: fc.constantFrom(
    ...'write save save confirmedSave escalate restore truncate comments corrupt delete deleteDirectory link moveTarget restart restart'.split(
      ' ',
    ),
  ),
  value: rulesArbitrary,
})

test('access expands only through a complete valid file or a confirmed save', async () => {
  const seenStates = new Set()
  await fc.assert(
    fc.asyncProperty(rulesArbitrary, fc.array(step, { minLength: 6, maxLength: 14 }), async (first, steps) => {
      const environment = new IsolatedEnvironment()
      const paths = getHomePaths(environment.home)
      const client = new LocalHome(environment.home)
      const target = join(environment.outsideDirectory, 'dotfiles/policy.yaml')
      const writePolicy = (text, path = paths.policy) => (
        mkdirSync(dirname(path), { recursive: true }),
        rmSync(path, { force: true }),
        writeFileSync(path, text)
      )
      let [host, stop] = []
      const restart = () => {
        stop?.()
        host = new LivePolicy(paths)
        stop = host.watch({ onApplied() {}, onRejected() {}, onError: error => expect.unreachable(error) })
      }
      const getActiveRanks = () => (
        host.reloadIfChanged(),
        getAccessRanks(host.state === 'invalid' ? undefined : host.current)
      )
      const savePolicyValue = (value, confirmed) =>
        saveIfConfirmed(client, text => rewritePolicyText(text, () => value), [], confirmed)
      const actions = {
        write: value => (writePolicy(stringify(value)), (maxRanks = getActiveRanks())),
        save: async value => seenStates.add(Array.isArray(await savePolicyValue(value, [])) ? 'asked' : 'saved'),
        confirmedSave: async value => {
          const expansions = await savePolicyValue(value, [])
          if (Array.isArray(expansions)) await savePolicyValue(value, expansions)
          maxRanks = getActiveRanks()
        },
        escalate: () => changePolicy(client, current => ({ ...current, subagentEscalation: true })),
        restore: () => changePolicyText(client, text => text),
        truncate: () => writePolicy(''),
        comments: () => writePolicy('# deny: [bash]\n'),
        corrupt: () => writePolicy('deny: [bash'),
        delete: () => rmSync(paths.policy, { force: true }),
        deleteDirectory: () => rmSync(paths.guard, { recursive: true, force: true }),
        link: value => (
          writePolicy(stringify(value), target),
          writePolicy(''),
          rmSync(paths.policy),
          symlinkSync(target, paths.policy),
          (maxRanks = getActiveRanks())
        ),
        moveTarget: () => (
          mkdirSync(dirname(target), { recursive: true }),
          rmSync(join(environment.outsideDirectory, 'moved'), { recursive: true, force: true }),
          renameSync(dirname(target), join(environment.outsideDirectory, 'moved'))
        ),
        restart,
      }
      writePolicy(stringify(first))
      restart()
      let maxRanks = getActiveRanks()
      try {
        for (const { kind, value } of steps) {
          // A `UserFacingError` is also a valid result.
          await (async () => actions[kind](value))().catch(error => expect(error).toBeInstanceOf(UserFacingError))
          const ranks = getActiveRanks()
          expect(isWider(ranks, maxRanks), kind).toBe(false)
          if (host.state !== 'invalid') maxRanks = ranks
          seenStates.add(host.state)
        }
      } finally {
        stop()
        environment.remove()
      }
    }),
    { numRuns: Math.ceil(fc.readConfigureGlobal().numRuns / 10) },
  )
  expect([...seenStates].sort()).toEqual(['asked', 'invalid', 'loaded', 'saved', 'stale'])
})
