import { readFileSync } from 'node:fs'
import {
  bashCall,
  delegateCall,
  escalateCall,
  getFixturePath,
  runChildProcess,
} from '../../test/harness/test-environment.ts'
import { withEnvironment, formatMs, printRow, measureInterleaved, measureDuration, formatRatio } from '../measure.ts'

const COMMANDS = [
  ['queue', '--count'],
  ['status'],
  ['queue', '--json'],
  ['check'],
  ['scan'],
  ['explain', 'bash'],
  ['audit'],
]

export default () =>
  withEnvironment(readFileSync(getFixturePath('policy.yaml'), 'utf8'), async environment => {
    environment.headless(environment.scriptModel(delegateCall(environment.scriptModel(escalateCall(bashCall('true'))))))
    const client = environment.connectApprovalClient(false)
    await client.next()
    client.stop()
    const measureBareNode = () =>
      measureDuration(() => runChildProcess(process.execPath, ['-e', '0'], { env: environment.env }))
    const [node, ...ours] = await measureInterleaved(
      30,
      measureBareNode,
      ...COMMANDS.map(args => () => measureDuration(() => environment.cli(args))),
    )
    COMMANDS.forEach((args, index) =>
      printRow(
        `\`${args.join(' ')}\`; \`node -e 0\``,
        formatMs(node),
        formatMs(ours[index]),
        formatRatio(ours[index] / node),
      ),
    )
  })
