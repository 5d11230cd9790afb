// Runs one writer of stored state, and kills itself at file system call number STEP. Usage: HOME WRITER STEP
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'

const [home, writer, step] = process.argv.slice(2)
let [remainingCalls, isArmed] = [Number(step), false]
for (const name of [
  'renameSync',
  'rmSync',
  'unlinkSync',
  'writeSync',
  'writeFileSync',
  'appendFileSync',
  'fsyncSync',
  'fdatasyncSync',
]) {
  const original = fs[name]
  fs[name] = (...args) => {
    if (isArmed && remainingCalls-- === 0) {
      isArmed = false
      // Simulates a partial write.
      if (/write|append/.test(name)) original(args[0], args[1].slice(0, args[1].length >> 1))
      process.kill(process.pid, 'SIGKILL')
    }
    return original(...args)
  }
}
syncBuiltinESMExports()

const { WRITERS } = await import('./writers.ts')
const { getHomePaths } = await import('../../src/base/paths.ts')
isArmed = true
await WRITERS[writer](getHomePaths(home))
