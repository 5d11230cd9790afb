import { watch, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createNeighbourPlugin } from '../../test/harness/neighbour.ts'
import { connectOverSsh, HAS_SSHD } from '../../test/harness/sshd.ts'
import { sleep } from '../../test/harness/wait.ts'
import { BIN, toolCall, runChildProcess } from '../../test/harness/test-environment.ts'
import { withEnvironment, getMedian, formatMs, printRow, measureInterleaved, measureDuration } from '../measure.ts'
import { RawTerminal } from '../raw-terminal.ts'

const ROUNDS = 15

/** The host runs in `environment`, and the terminal in `client`. */
async function measureLatency(label, environment, client, args) {
  const terminal = client.keep(new RawTerminal([BIN, ...args], client.env))
  await terminal.waitFor('No request')
  const callLog = join(environment.stage.root, 'neighbour.calls')
  writeFileSync(callLog, '')
  const [toScreen, toStart] = [[], []]

  const runRound = async () => {
    await sleep(300)
    const shown = terminal.waitFor('Why')
    const sentAt = performance.now()
    void shown.then(async shownAt => {
      toScreen.push(shownAt - sentAt)
      await sleep(800)
      const pressedAt = performance.now()
      const watcher = watch(callLog, () => (toStart.push(performance.now() - pressedAt), watcher.close()))
      terminal.pty.write('\r')
    })
    return toolCall('own_notes', { tag: String(sentAt) })
  }
  await environment.finish(environment.scriptModel(...Array(ROUNDS).fill(runRound)), {
    rows: [createNeighbourPlugin(environment).row],
  })
  printRow(`the model's reply to the card on screen, ${label}`, '', formatMs(getMedian(toScreen)))
  printRow(`Enter to the tool's start, ${label}`, '', formatMs(getMedian(toStart)))
  await terminal.stop()
}

export default () =>
  withEnvironment('ask: [own_notes]', async environment => {
    await measureLatency('local', environment, environment, [])
    if (!HAS_SSHD) return printRow('over SSH', '', 'not run: no sshd')
    await withEnvironment('', async client => {
      const { ssh } = await connectOverSsh(client, environment)
      await measureLatency('SSH on loopback', environment, client, ['--ssh', 'box'])
      const [bare, ours] = await measureInterleaved(
        7,
        () => measureDuration(() => runChildProcess(ssh, ['box', 'true'])),
        () => measureDuration(() => client.cli(['queue', '--count', '--ssh', 'box'])),
      )
      printRow('`queue --count --ssh box`; `ssh box true`', formatMs(bare), formatMs(ours))
    })
  })
