import type { NetworkTarget } from '../../../base/addresses.ts'

export interface HelperRequest extends NetworkTarget {
  id: number
  act: 'listen' | 'connect'
}

/** Sent with the socket handle unless `error` is set. The first response has `id` 0 and signals readiness. */
export interface HelperResponse {
  id: number
  pid?: number
  error?: string
}

/**
 * Creates sockets inside the namespace and sends them over IPC. It is serialized with `toString`, so it must not
 * reference any import or module-level value.
 */
function runNetworkHelper(): void {
  const net = process.getBuiltinModule('node:net')
  try {
    // A host service may use a privileged port, which the bridge must also listen on.
    process.getBuiltinModule('node:fs').writeFileSync('/proc/sys/net/ipv4/ip_unprivileged_port_start', '0')
  } catch {
    // Only the first helper has this permission, and in some containers none does.
  }
  process.on('disconnect', () => process.exit())
  process.on('message', ({ id, act, host, port }: HelperRequest) => {
    const handle = act === 'listen' ? net.createServer().listen({ host, port }) : net.connect({ host, port }).pause()
    handle.once('error', ({ message }: Error) => process.send?.({ id, error: message }))
    handle.once(act === 'listen' ? 'listening' : 'connect', () =>
      process.send?.({ id }, handle, () => handle instanceof net.Server && handle.close()),
    )
  })
  process.send?.({ id: 0, pid: process.pid })
}

/** Passes the source inline, since an upgrade replaces files under a running host. DSH's `pkg` build is not Node. */
export const buildHelperArgv = (): string[] => [
  'pkg' in process ? 'node' : process.execPath,
  '-e',
  `(${runNetworkHelper.toString()})() // dsh-guard-tui`,
]
