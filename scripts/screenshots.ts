// Writes docs/images from the real TUI beside a real dsh.
import { join } from 'node:path'
import { createRealServerRows } from '../bench/real-servers.ts'
import { sleep } from '../test/harness/wait.ts'
import {
  bashCall,
  toolCall,
  delegateCall,
  escalateCall,
  CHECKOUT,
  saveFile,
  TestEnvironment,
} from '../test/harness/test-environment.ts'
import { renderTerminalSvg } from './terminal-svg.ts'

const POLICY = `subagentEscalation: true
presets:
  standard: { main: lean, subagents: lazy-mcp }
  cordis: careful
default: lazy-mcp
profiles:
  careful:
    tools: [ralph, "mcp__filesystem__*"]
    onDemand: ["mcp__playwright__*"]
    ask: [bash, "mcp__github__create_*"]
`

const environment = await TestEnvironment.create({ policy: POLICY })
const env = { LC_ALL: 'C.UTF-8', NO_COLOR: '' }

async function saveScreenshot(name, terminal, expectedText) {
  await terminal.waitFor(expectedText)
  await sleep(300)
  saveFile(join(CHECKOUT, 'docs/images', `${name}.svg`), renderTerminalSvg(terminal.xterm))
}

try {
  const demo = environment.tui({ args: ['demo'], columns: 100, rows: 27, env })
  await demo.waitFor('Queue (5)')
  await demo.waitFor('my-notes.md')
  await demo.press('9')
  await demo.waitFor('cleanup.sh')
  await demo.press('1')
  await demo.moveTo('Fix the upload')
  await saveScreenshot('queue', demo, 'proxy_buffering')
  demo.resize(120, 18)
  await demo.press('9')
  await saveScreenshot('changes', demo, 'Ideas for 1.5')
  demo.write('q')
  await demo.exited

  const host = await environment.web({ rows: createRealServerRows(environment) })
  await (await host.session()).turn()
  const tui = environment.tui({ columns: 100, rows: 20, env })
  await tui.answer('1 host', '2', 0)
  await saveScreenshot('presets', tui, 'minimal')
  await tui.press('3', 'enter', 'pageDown', 'k', 'k', 'k', 'k')
  await saveScreenshot('profiles', tui, 'Enabled')
  await tui.press('4', 's')
  await saveScreenshot('tools', tui, 'restrictable')

  const failingRead = toolCall('read', { file_path: 'config/app.toml' })
  const subagentTasks = {
    'Run the tests': [bashCall('ls'), bashCall('sleep 50')],
    'Find the configuration': [...Array(7).fill(failingRead), () => new Promise(() => {})],
    'Publish the release': [bashCall('ls'), escalateCall(bashCall('cp app.tgz ../releases/'))],
  }
  const delegations = Object.entries(subagentTasks).map(([label, steps]) =>
    delegateCall(environment.scriptModel(...steps), label, true),
  )
  await (await host.session()).start(environment.scriptModel(delegations))
  await tui.press('7')
  await tui.waitFor(/↻7/)
  await tui.moveTo('Find the configuration')
  await saveScreenshot('agents', tui, 'sleep 50')
} finally {
  await environment.stop()
}
