import { vi } from 'vitest'
import { parseCliArguments } from '../../src/cli/arguments.ts'
import { COMMANDS } from '../../src/cli/command-table.ts'

/**
 * Runs a command's handler in this process, which saves the 0.3 s of `environment.cli`. It rejects where the executable
 * would print an error. Calls must not overlap, since each one captures `process.stdout`.
 */
export async function runCommand(environment, args) {
  const invocation = parseCliArguments([...args, '--home', environment.stage.home])
  const handler = await COMMANDS[invocation.command].load()
  const output = { stdout: '', stderr: '' }
  const spies = Object.keys(output).map(stream =>
    vi.spyOn(process[stream], 'write').mockImplementation(text => ((output[stream] += text), true)),
  )
  const originalHome = process.env.HOME
  vi.stubEnv('HOME', environment.env.HOME)
  try {
    const status = await handler(invocation)
    return { status, ...output, json: invocation.options.json ? JSON.parse(output.stdout) : undefined }
  } finally {
    vi.stubEnv('HOME', originalHome)
    for (const spy of spies) spy.mockRestore()
  }
}
