import { isDeepStrictEqual } from 'node:util'
import { truncateText } from '../../base/escape.ts'
import { getToolEntry } from '../../calls/tools.ts'
import type { AgentDetails, LiveAgent, TokenCounts } from '../../ipc/agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import { getProgramSource, summarizeCall } from '../requests/call-metadata.ts'

const MAX_PROGRAM_LENGTH = 20_000
const MAX_FINISHED_CALLS = 20
/** A repeated failure is reported until this many other calls have followed it. */
const REPEAT_WINDOW_CALLS = 5

interface FinishedCall {
  call: HostCall
  since: number
  /** The failures of this call since its last success or the last state change. */
  failureCount: number
  isProgress: boolean
}

/** Called lazily, because most calls are never displayed. */
const describeCall = (call: HostCall) => ({ tool: truncateText(call.tool, 200), summary: summarizeCall(call) })

/** Excludes a command's `description`, which a model rephrases on each retry. */
function getCallIdentity({ tool, presentation: { commandKey }, fields, arguments: args }: HostCall): unknown[] {
  return commandKey ? [tool, fields[commandKey], fields.workdir] : [tool, args]
}

const isSameCall = (a: HostCall, b: HostCall): boolean => isDeepStrictEqual(getCallIdentity(a), getCallIdentity(b))

/** Delegation counts as a change. `run_code` does not, because its nested calls are tracked separately. */
function canChangeState(call: HostCall): boolean {
  const { delegates, input, readOnly } = getToolEntry(call.tool)
  return delegates ?? !(call.isReadOnly || readOnly || input === 'program')
}

/** One agent's running calls, recent calls and token usage. */
export class Activity {
  steps = 0
  readonly tokens: TokenCounts = { input: 0, cached: 0, output: 0 }
  /** Newest first. */
  private readonly finished: FinishedCall[] = []
  private readonly running = new Map<HostCall, number>()
  private readonly usedTools = new Set<string>()

  /** The running call that started last. Inside a program, that is the nested call. */
  get call(): LiveAgent['call'] {
    const [call, since = 0] = [...this.running].at(-1) ?? []
    return call ? { ...describeCall(call), since } : null
  }

  get repeats(): LiveAgent['repeats'] {
    const latest = this.finished.slice(0, REPEAT_WINDOW_CALLS)
    const repeated = latest.find(each => each.failureCount > 1 && this.findPreviousCall(each.call) === each)
    return repeated && { ...describeCall(repeated.call), count: repeated.failureCount }
  }

  get latestCalls(): AgentDetails['calls'] {
    return this.finished.map(({ call, since, failureCount }) => ({
      ...describeCall(call),
      since,
      ok: failureCount === 0,
    }))
  }

  get latestProgram(): string | undefined {
    const calls = [...[...this.running.keys()].reverse(), ...this.finished.map(({ call }) => call)]
    const nested = calls.find(call => call.program)
    return nested && getProgramSource(nested, MAX_PROGRAM_LENGTH)
  }

  recordStep({ input, cached, output }: TokenCounts): void {
    this.steps++
    this.tokens.input += input
    this.tokens.cached += cached
    this.tokens.output += output
  }

  recordCallStart(call: HostCall): void {
    this.running.set(call, Date.now())
  }

  /** Returns the number of consecutive failures of `call`. */
  recordCallEnd(call: HostCall, ok: boolean): number {
    const since = this.running.get(call) ?? Date.now()
    const failureCount = ok ? 0 : 1 + (this.findPreviousCall(call)?.failureCount ?? 0)
    this.running.delete(call)
    this.finished.unshift({ call, since, failureCount, isProgress: ok && canChangeState(call) })
    this.finished.splice(MAX_FINISHED_CALLS)
    return failureCount
  }

  /** Returns whether this is the agent's first call to `tool`. */
  recordToolUse(tool: string): boolean {
    return !this.usedTools.has(tool) && !!this.usedTools.add(tool)
  }

  /** The latest call equal to `call`, or a more recent call that changed state. */
  private findPreviousCall(call: HostCall): FinishedCall | undefined {
    return this.finished.find(other => other.isProgress || isSameCall(call, other.call))
  }
}
