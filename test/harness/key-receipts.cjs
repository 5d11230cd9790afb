// Preloaded into a TUI under test. The screen also redraws without input, so output does not prove that a key was handled.
// After the key's frame, this writes an OSC receipt with the time at which it was read. SIGURG also triggers one.
const { setImmediate: nextTurn, setTimeout: sleep } = require('node:timers/promises')

const { RECEIPT_CODE, ESCAPE_WAIT_MS } = process.env

// Timers fire in order, so these waits end after those of the key reader and of Ink, however the process stalls.
async function sendReceipt(input) {
  const readAt = process.hrtime.bigint()
  await nextTurn()
  if (String(input).endsWith('\x1b')) await sleep(Number(ESCAPE_WAIT_MS)).then(() => sleep(3))
  await nextTurn()
  await sleep(3)
  process.stdout.write(`\x1b]${RECEIPT_CODE};${readAt}\x1b\\`)
}

process.on('SIGURG', sendReceipt).stdin.prependListener('data', sendReceipt)
