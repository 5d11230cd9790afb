import { execFileSync } from 'node:child_process'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { nodeFileSystem } from '../../src/base/disk.ts'
import { GitSnapshot } from '../../src/base/git.ts'
import { getHomePaths } from '../../src/base/paths.ts'
import { describeProblem } from '../../src/base/problem.ts'
import { analyseCall } from '../../src/calls/analyse-call.ts'
import { LINUX } from '../../src/calls/platform.ts'
import { IsolatedEnvironment } from '../../src/demo/isolated-environment.ts'
import { evaluatePolicy, createDefaultCaller, attachRestrictionMatches } from '../../src/policy/evaluate-policy.ts'
import { parsePolicy } from '../../src/policy/parse.ts'
import { createGrantRuleSet, proposeRules } from '../../src/policy/rules/rule-proposals.ts'
import { createProtectedPathLookup } from '../../src/policy/rules/self-protection.ts'

export const runTestGit = (directory, ...args) =>
  execFileSync('git', ['-C', directory, '-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
    encoding: 'utf8',
    stdio: 'pipe',
    env: { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null' },
  })

export function writeFiles(directory, files, text = 'text\n') {
  for (const file of files) {
    mkdirSync(dirname(join(directory, file)), { recursive: true })
    writeFileSync(join(directory, file), text)
  }
}

const parsed = new WeakMap()

function parseTestPolicy(text) {
  if (typeof text !== 'string')
    return parsed.get(text) ?? parsed.set(text, parseTestPolicy(JSON.stringify(text))).get(text)
  const { policy, problems } = parsePolicy(text)
  if (!policy) throw new Error(describeProblem(problems[0]))
  return policy
}

const CALLER = createDefaultCaller({ preset: null, role: 'main' })

/** A workspace with a few files and links, in which calls are evaluated but never executed. */
export class PolicyFixture {
  stage = new IsolatedEnvironment()
  executionContext = {
    workspace: this.stage.workspace,
    workingDirectory: this.stage.workspace,
    homeDirectory: join(this.stage.root, 'user'),
    dshHome: this.stage.home,
    disk: nodeFileSystem,
    git: new GitSnapshot(),
    platform: LINUX,
  }

  shell = 'bash'
  getProtectedPaths = createProtectedPathLookup(getHomePaths(this.stage.home), [])

  constructor() {
    const { workspace, outsideDirectory } = this.stage
    writeFiles(workspace, ['.env', 'README', 'private/a', 'src/a', 'sub/b'])
    symlinkSync('private', join(workspace, 'link'))
    symlinkSync(outsideDirectory, join(workspace, 'src/out'))
  }

  /** `call` is a line for the shell, or `[tool, arguments]`. */
  analyse(policy, call, executionContext) {
    const [name, args] = typeof call === 'string' ? [this.shell, { command: call }] : call
    return attachRestrictionMatches(
      parseTestPolicy(policy),
      CALLER,
      { name },
      analyseCall(name, args, { ...this.executionContext, ...executionContext }),
    )
  }

  evaluate(policy, call, { executionContext, caller, ...more } = {}) {
    const analysis = this.analyse(policy, call, executionContext)
    return evaluatePolicy(
      parseTestPolicy(policy),
      { ...CALLER, ...caller },
      { tool: analysis.tool, isListed: true, analysis, getProtectedPaths: this.getProtectedPaths, ...more },
    )
  }

  /** Returns the result of `compute`, whose evaluations see the current state of git. */
  withGit(compute) {
    this.executionContext.git = new GitSnapshot()
    return this.executionContext.git.resolve(compute)
  }

  /** Simulates the keys `s` and `y`: proposes `rules` unless given, and creates grants for them and `more`. */
  createGrants(policy, call, { rules, more = [], leavesSandbox = false, ...options } = {}) {
    const callWithRestrictions = this.analyse(policy, call, options.executionContext)
    const { verdict, operations } = evaluatePolicy(
      parseTestPolicy(policy),
      { ...CALLER, ...options.caller },
      { tool: callWithRestrictions.tool, analysis: callWithRestrictions },
    )
    rules ??= proposeRules(operations ?? [], callWithRestrictions, leavesSandbox)
    return {
      verdict,
      rules,
      grants: [...rules, ...more].map(rule => createGrantRuleSet(callWithRestrictions, rule, leavesSandbox)),
    }
  }

  /** Describes each call whose verdict differs from its key in `expected`. */
  findVerdictMismatches(policy, expected, options) {
    return Object.entries(expected).flatMap(([verdict, calls]) =>
      calls.flatMap(call => {
        const actual = this.evaluate(policy, call, options).verdict
        return actual === verdict ? [] : `${JSON.stringify(call)}: ${actual}, not ${verdict}`
      }),
    )
  }
}
