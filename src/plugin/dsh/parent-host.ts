// Detects whether this host is a child of another `dsh`, which answers an ACP child's requests without the user.
import { readFileSync } from 'node:fs'
import { listEnabledRows } from './host-info.ts'
import type { DshContext, Dispose } from './services.ts'

/** DSH passes on its environment to a child, less the names that begin with `DSH_`. */
const PARENT_PID_VARIABLE = 'GUARD_TUI_PARENT_HOST'

/** The apps that another program drives. An interactive `dsh` never counts as a child, whatever started it. */
const NON_INTERACTIVE_APP = /\/dsh-(?:acp|headless|sdk-jsonrpc-server)$/

const DSH_PROGRAM = /deepseek-harness[^/]*$|(?:^|\/)dsh$|@deepseek-ai\/dsh\/|\/apps\/cli\/lib\/bin\.js$/

/** Searches `/proc` for a `dsh` ancestor, since a parent without this plugin does not set `PARENT_PID_VARIABLE`. */
function hasDshAncestor(): boolean {
  const ownArguments = process.argv.slice(2).join('\0')
  try {
    for (let pid = process.ppid; pid > 1;) {
      const commandLine = readFileSync(`/proc/${pid}/cmdline`, 'utf8')
      // Skips this process's launcher, which has the same arguments.
      if (
        commandLine.split('\0', 2).some(argument => DSH_PROGRAM.test(argument)) &&
        !commandLine.endsWith(`${ownArguments}\0`)
      )
        return true
      pid = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1])
    }
  } catch {
    // There is no /proc, or it hides other users' processes.
  }
  return false
}

export class ParentHost {
  private readonly context: DshContext
  private readonly inheritedPid = process.env[PARENT_PID_VARIABLE]
  private cachedExists: boolean | undefined

  constructor(context: DshContext) {
    this.context = context
  }

  get exists(): boolean {
    return (this.cachedExists ??=
      listEnabledRows(this.context).some(({ name = '' }) => NON_INTERACTIVE_APP.test(name)) &&
      ((this.inheritedPid ?? String(process.pid)) !== String(process.pid) || hasDshAncestor()))
  }

  /** Sets `PARENT_PID_VARIABLE` for child processes. */
  markChildren(): Dispose {
    process.env[PARENT_PID_VARIABLE] = String(process.pid)
    return () =>
      this.inheritedPid === undefined
        ? delete process.env[PARENT_PID_VARIABLE]
        : (process.env[PARENT_PID_VARIABLE] = this.inheritedPid)
  }
}
