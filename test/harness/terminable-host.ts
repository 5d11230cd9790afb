import { afterAll, onTestFinished } from 'vitest'
import { TestEnvironment } from './test-environment.ts'

/**
 * Like `shareHost`, but a test may stop or kill `environment.host`, and the next test then gets a new environment.
 * Until then, tests share the workspace, the audit log and the agents, so put a test that ends the host last.
 */
export function shareTerminableHost(getOptions = () => ({})) {
  let environment
  afterAll(() => environment?.stop())

  return async policy => {
    const child = environment?.host?.child
    if (!child || child.exitCode !== null || child.signalCode !== null) {
      await environment?.stop()
      environment = await TestEnvironment.create({ policy })
      environment.host = await environment.web(await getOptions(environment))
    } else environment.setPolicy(policy)
    const { running } = environment
    const sharedCount = running.length
    onTestFinished(() => Promise.all(running.splice(sharedCount).map(resource => resource.stop())))
    return environment
  }
}
