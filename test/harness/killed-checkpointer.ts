// Records a call or undoes it, and kills itself at file system mutation number STEP. Usage: ROOT call|undo STEP [UID]
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'

const [root, action, step, uid] = process.argv.slice(2)
let [remainingCalls, isArmed] = [Number(step), false]
for (const verb of 'rename rm rmdir mkdir link symlink chmod writeFile appendFile'.split(' ')) {
  const original = fs[`${verb}Sync`]
  fs[`${verb}Sync`] = (...args) => {
    const isNoOp =
      verb === 'rm' ? !fs.lstatSync(args[0], { throwIfNoEntry: false }) : verb === 'mkdir' && fs.existsSync(args[0])
    if (isArmed && !isNoOp && remainingCalls-- === 0) {
      isArmed = false
      // Simulates a partial write.
      if (verb.endsWith('File')) original(args[0], args[1].slice(0, args[1].length >> 1), args[2])
      process.kill(process.pid, 'SIGKILL')
    }
    return original(...args)
  }
}
syncBuiltinESMExports()

const { CheckpointStage } = await import('./checkpoint-stage.ts')
if (uid) process.setuid(Number(uid))
const stage = new CheckpointStage({ root })
isArmed = true
if (action === 'call') await stage.runCall(process.env.SCRIPT)
else console.log(JSON.stringify(await stage.undoSession()))
