import { onTestFinished } from 'vitest'
import { TestEnvironment } from './test-environment.ts'

export * from './shared-host.ts'
export * from './wait.ts'
export * from './test-environment.ts'

export const ESCALATION = 'subagentEscalation: true\n'

/** Creates an environment that is stopped when the current test finishes. */
export async function useEnvironment(policy, options) {
  const environment = await TestEnvironment.create({ policy, ...options })
  onTestFinished(() => environment.stop())
  return environment
}
