import { execFile, execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { getHomePaths } from '../../src/base/paths.ts'
import { DshProcess, getPinnedDsh, WEB_ARGS } from '../../src/demo/dsh-process.ts'
import { ScriptedModel } from '../../src/demo/scripted-model.ts'
import { IsolatedEnvironment } from '../../src/demo/isolated-environment.ts'
import { ApprovalClient } from './approval-client.ts'
import { Terminal } from './terminal.ts'
import { isOlderVersion } from '../../src/base/versions.ts'

export const CHECKOUT = join(import.meta.dirname, '../..')
export const BIN = join(CHECKOUT, 'dist/bin.cjs')
export const GUARD_ROW = { id: 'dsh-guard-tui', name: join(CHECKOUT, 'dist/plugin.js') }

export const DSH = process.env.TEST_DSH || getPinnedDsh(CHECKOUT)

let dshVersion
/** Such as `0.4.0-rc.2`. */
export const getDshVersion = () =>
  (dshVersion ??= execFileSync(DSH, ['--version'], {
    encoding: 'utf8',
    env: { ...process.env, ...CACHES, DSH_HOME: tmpdir() },
  }).trim())
export const isDshAtLeast = version => !isOlderVersion(getDshVersion(), `${version}-0`)

export const CODE_PRESET = 'ptc'
/** DSH lets only main agents delegate, unless this patch says otherwise. */
export const NESTED_SUBAGENT_PATCHES = [{ id: 'subagent', config: { maxDepth: 3 } }]

/** Chooses a route that cannot add a tool in mid-conversation. */
export const NO_TOOL_UPDATES = [
  { id: 'agent-default-model', config: { provider: 'deepseek-official', model: 'deepseek-v4-pro' } },
]

/** Returns the patches that select code mode or native mode on a headless host, which has no presets. */
const selectToolMode = isCodeMode =>
  isDshAtLeast('0.3.0')
    ? [
        { id: 'tool-registry-native', disabled: isCodeMode },
        { id: 'tool-registry-ptc', disabled: !isCodeMode },
      ]
    : isCodeMode
      ? [{ id: 'tools', config: { mode: 'ptc' } }]
      : []

/** Shared caches, so that a host does not recompile DSH or unpack its 80 MB of native code at each start. */
const CACHES = {
  NODE_COMPILE_CACHE: join(CHECKOUT, '.toolchain/compile-cache'),
  PKG_NATIVE_CACHE_PATH: join(CHECKOUT, '.toolchain/native-cache'),
}

export const getFixturePath = name => join(CHECKOUT, 'test/fixtures', name)

export const toolCall = (name, args = {}, id) => ({ name, arguments: args, id })
export const bashCall = command => toolCall('bash', { command, description: 'Run a command' })
export const escalateCall = ({ name, arguments: args }, justification = 'it lies outside the workspace') =>
  toolCall(name, { ...args, sandbox_permissions: 'danger-full-access', justification })
/** DSH runs every subagent in the background, so the script itself waits for it unless `background` is true. */
export const delegateCall = (script, label = 'Errand', background = false) => ({
  ...toolCall('subagent', { description: label, prompt: script.task }),
  awaits: background ? undefined : script.done,
})
export const runCodeCall = code => toolCall('run_code', { code, description: 'Run a program' })
/** The statement that prints `expression` in a program. */
export const buildPrintStatement = expression => `${isDshAtLeast('0.3.0') ? 'inspect' : 'console.log'}(${expression})`
/** The program with which an agent in code mode makes a call. */
export const wrapInProgram = ({ name, arguments: args, awaits }) => ({
  ...runCodeCall(buildPrintStatement(`await tools.${name}(${JSON.stringify(args)})`)),
  awaits,
})
/** The program that makes an escalated call. From DSH 0.3, `run_code` itself requests the escalation. */
export function escalateInProgram({ name, arguments: { sandbox_permissions, justification, ...args } }) {
  return isDshAtLeast('0.3.0')
    ? escalateCall(wrapInProgram(toolCall(name, args)), justification)
    : wrapInProgram(toolCall(name, { ...args, sandbox_permissions, justification }))
}

/** The names of the tools that a request offers, in its list or in the code-mode SDK. */
export function listOfferedTools({ tools, system }) {
  if (!tools.includes('run_code')) return tools
  const declaration = isDshAtLeast('0.4.0') ? /^tools\.(\w+): /gm : /^ {2}"?(\w+)"?: /gm
  return [...new Set(Array.from(system.matchAll(declaration), ([, name]) => name))]
}

export const readLines = path => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : [])

/** Replaces `path` atomically, as editors do. */
export function saveFile(path, text) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(`${path}.tmp`, text)
  renameSync(`${path}.tmp`, path)
}

class ProcessOutput {
  constructor(status, stdout, stderr) {
    Object.assign(this, { status, stdout, stderr })
  }

  get json() {
    if (!this.stdout) throw new Error(`No output, but: ${this.stderr}`)
    return JSON.parse(this.stdout)
  }
}

export function runChildProcess(command, args, options) {
  return new Promise(resolve => {
    const child = execFile(command, args, { maxBuffer: 2 ** 30, ...options }, (error, stdout, stderr) =>
      resolve(new ProcessOutput(error ? (error.code ?? error.signal) : 0, stdout, stderr)),
    )
    child.stdin.on('error', () => {}).end(options?.input)
  })
}

/** A temporary DSH home with a scripted model. It owns the processes and clients that use it. */
export class TestEnvironment {
  model = new ScriptedModel()
  running = []
  scriptCount = 0
  /** The CLI entry point. A test may replace it with that of an earlier release. */
  bin = BIN

  static async create({ policy, homeName } = {}) {
    const environment = new TestEnvironment()
    environment.stage = new IsolatedEnvironment(homeName)
    environment.paths = getHomePaths(environment.stage.home)
    const variables = Object.entries(environment.stage.getProcessEnv(await environment.model.listen()))
    environment.env = {
      // npm and pnpm export `npm_config_*` to scripts, and `npm_config_userconfig` points at the real user's .npmrc.
      ...Object.fromEntries(variables.filter(([name]) => !/^npm_config_/i.test(name))),
      // For the hosts that `install`, `status` and `demo` start.
      PKG_NATIVE_CACHE_PATH: CACHES.PKG_NATIVE_CACHE_PATH,
    }
    if (policy !== undefined) environment.setPolicy(policy)
    return environment
  }

  setPolicy(text) {
    saveFile(this.paths.policy, text)
  }

  get policy() {
    return readFileSync(this.paths.policy, 'utf8')
  }

  get audit() {
    return readLines(this.paths.audit).map(line => JSON.parse(line))
  }

  outside(name) {
    return join(this.stage.outsideDirectory, name)
  }

  inside(name) {
    return join(this.stage.workspace, name)
  }

  /** Scripts one agent. `done` resolves to the model request after the last step, and `results` has the tool results. */
  scriptModel(...steps) {
    const { model } = this
    const { promise: done, resolve } = Promise.withResolvers()
    const finish = request => {
      resolve(request)
      return 'Done.'
    }
    let awaited = []
    const sequenceStep = step => async request => {
      await Promise.all(awaited)
      const reply = typeof step === 'function' ? await step(request) : step
      awaited = [reply].flat().map(({ awaits }) => awaits)
      return reply
    }
    const task = model.addScript(`Task ${++this.scriptCount}.`, [...steps, finish].map(sequenceStep))
    return {
      task,
      done,
      get requests() {
        return model.requests.filter(request => request.task === task)
      },
      get results() {
        return this.requests.slice(1).flatMap(request => request.results)
      },
    }
  }

  keep(resource) {
    this.running.push(resource)
    return resource
  }

  /** DSH rewrites its profile's files in place as it starts, so a second host must wait until the first one is up. */
  dsh(dshProfile, args, { guard = true, rows = [], patches = [], env, wrapper, isCodeMode = false } = {}) {
    const launch = {
      dsh: DSH,
      dshProfile,
      args,
      rows: [...(guard ? [GUARD_ROW] : []), ...rows],
      patches: [...(dshProfile === 'headless' ? selectToolMode(isCodeMode) : []), ...patches],
      wrapper,
    }
    return this.keep(new DshProcess(this.stage, { ...launch, environment: { ...this.env, ...CACHES, ...env } }))
  }

  headless(script, options) {
    return this.dsh('headless', [script.task], options)
  }

  /** Runs a headless task to completion. */
  async finish(script, options) {
    const host = this.headless(script, options)
    if ((await host.exited) !== 0) throw new Error(`dsh failed: ${host.output}`)
    return script
  }

  async web(options) {
    const host = this.dsh('web', WEB_ARGS, options)
    const web = await host.connectApi()
    return Object.assign(host, { web }, this.createSessionApi(web))
  }

  createSessionApi(web) {
    const session = id => ({
      id,
      start: async script => (await web.sendPrompt(id, script.task), script),
      /** Runs one turn to completion. */
      turn: async (...steps) => {
        const script = this.scriptModel(...steps)
        await web.sendPrompt(id, script.task)
        await script.done
        return script
      },
      command: line =>
        web.call('commands/execute', {
          args: { agentId: id, line, submittedAttachments: [] },
        }),
      /** A subagent outlives its parent's turn, so it must be interrupted separately. */
      cancel: async childSessionId => {
        await web.callSessionMethod('cancel', { sessionId: id })
        if (!childSessionId) return
        if (isDshAtLeast('0.3.0')) await web.call('subagents/interruptByUser', { args: { childSessionId } })
        else
          await web.call('subagents/interruptByParent', {
            args: { childSessionId, parentSessionId: id, mode: 'continuable' },
          })
      },
      promptChild: (childSessionId, text) => {
        const request = { parentSessionId: id, childSessionId, mode: 'continuable', content: [{ type: 'text', text }] }
        return web.call('subagents/prompt', { args: { request: { ...request, requestId: text, delivery: 'queue' } } })
      },
      fork: async () => session((await web.callSessionMethod('fork', { sessionId: id })).sessionId),
      selectPreset: agentPreset => web.call('agentPresets/select', { args: { agentId: id, agentPreset } }),
    })
    return {
      resume: session,
      session: async (preset = 'standard') => session(await web.createSession(this.stage.workspace, preset)),
    }
  }

  /** A real MCP server whose tools can change while it runs, and which logs each call. */
  mcp(serverName, tools, instructions = `How to use ${serverName}.`) {
    const file = join(this.stage.root, `${serverName}.tools.json`)
    const setTools = list =>
      saveFile(file, JSON.stringify(list.map(tool => (typeof tool === 'string' ? { name: tool } : tool))))
    setTools(tools)
    const config = {
      transport: 'stdio',
      serverName,
      command: process.execPath,
      args: [getFixturePath('mcp-server.mjs'), file, serverName, instructions],
    }
    return {
      row: { id: `mcp-${serverName}`, name: '@deepseek-ai/dsh-mcp-client', config },
      setTools,
      calls: () => readLines(`${file}.calls`),
      pid: () => Number(readLines(`${file}.pid`)[0]),
    }
  }

  cli(args, options) {
    return runChildProcess(process.execPath, [this.bin, ...args], {
      cwd: this.stage.root,
      ...options,
      env: { ...this.env, ...options?.env },
    })
  }

  tui({ args = [], env, ...options } = {}) {
    return this.keep(Terminal.spawnTui([this.bin, ...args], { ...options, env: { ...this.env, ...env } }))
  }

  connectApprovalClient(attach) {
    return this.keep(new ApprovalClient(this.stage.home, attach))
  }

  async stop() {
    for (const { child } of this.running) child?.kill('SIGCONT')
    await Promise.all(this.running.map(resource => resource.stop()))
    this.model.close()
    this.stage.remove()
  }
}
