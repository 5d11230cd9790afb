// Reads the TCP sockets of a process's network namespace from `/proc`.
import { closeSync, openSync, read, readdirSync, readFileSync, readlinkSync } from 'node:fs'
import type { Socket } from 'node:net'
import { promisify } from 'node:util'

type Pid = number | 'self'

/** A process can exit at any time, and a system may lack IPv6. */
function tryRead<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}

const readProcFile = (pid: Pid | string, file: string): string =>
  tryRead(() => readFileSync(`/proc/${pid}/${file}`, 'latin1')) ?? ''

const TCP_TABLES = ['tcp', 'tcp6']

const PAGE_BYTES = 4096
const MAX_ROW_BYTES = 256

/** The kernel lists listening sockets first. */
const NON_LISTENER_ROW = /: \w+:\w+ \w+:\w+ (?!0A)\w\w /

/**
 * The kernel scans the sockets of all namespaces for a table, which takes milliseconds even if it is short. A read at
 * EOF would scan again, so stop at a partial page or one that matches `stopPattern`.
 */
async function readSocketTable(pid: Pid, table: string, stopPattern?: RegExp) {
  const openTable = () => openSync(`/proc/${pid}/net/${table}`, 'r')
  const file = table === 'tcp' ? openTable() : tryRead(openTable)
  if (file === undefined) return []
  let [text, page] = ['', '']
  try {
    do {
      const { buffer, bytesRead } = await promisify(read)(file, Buffer.allocUnsafe(PAGE_BYTES), 0, PAGE_BYTES, null)
      text += page = buffer.toString('latin1', 0, bytesRead)
    } while (page.length > PAGE_BYTES - MAX_ROW_BYTES && !stopPattern?.test(page))
  } finally {
    closeSync(file)
  }
  const rows = text.matchAll(/: (\w+):(\w+) \w+:(\w+) (\w\w)(?: +\S+){5} +(\d+)/g)
  return Array.from(rows, ([, address = '', port = '', peerPort = '', state, inode]) => ({
    address,
    port: parseInt(port, 16),
    peerPort: parseInt(peerPort, 16),
    listens: state === '0A',
    inode,
  }))
}

/** Maps a hexadecimal bind address to the loopback address at which the socket is reachable. */
const LOOPBACK_BY_BIND_ADDRESS: [RegExp, string][] = [
  [/^(?:0+|(?:0{16}FFFF0000)?0100007F)$/, '127.0.0.1'],
  [/^0{25}[01]0{6}$/, '::1'],
]

/** Returns each service as `PORT ADDRESS`. */
export async function listLoopbackServices(pid: Pid): Promise<string[]> {
  return (await Promise.all(TCP_TABLES.map(table => readSocketTable(pid, table, NON_LISTENER_ROW))))
    .flat()
    .flatMap(({ listens, address, port }) =>
      LOOPBACK_BY_BIND_ADDRESS.flatMap(([bindPattern, host]) =>
        listens && bindPattern.test(address) ? `${port} ${host}` : [],
      ),
    )
}

/** Counts listening, opening and closing sockets. It takes microseconds, and detects nearly every service change. */
export function countUnconnectedSockets(pid: Pid): number {
  const inUse = ['net/sockstat', 'net/sockstat6'].map(
    file => /TCP6?: inuse (\d+)/.exec(readProcFile(pid, file))?.[1] ?? 0,
  )
  const connected = /^Tcp:(?: -?\d+){8} (\d+)/m.exec(readProcFile(pid, 'net/snmp'))?.[1]
  return Number(inUse[0]) + Number(inUse[1]) - Number(connected)
}

async function findPeerInode({ remotePort, localPort }: Socket, pid: Pid): Promise<string | undefined> {
  for (const table of TCP_TABLES)
    for (const { port, peerPort, inode } of await readSocketTable(pid, table))
      // A closed socket lingers with inode 0, and its ports may be reused at another address.
      if (port === remotePort && peerPort === localPort && inode !== '0') return inode
  return undefined
}

/** Yields the environment and command line of the peer process of `acceptedSocket`, then those of its ancestors. */
export async function* readPeerAncestry(
  acceptedSocket: Socket,
  helperPid: number,
  namespace: string,
): AsyncGenerator<string> {
  const inode = await findPeerInode(acceptedSocket, helperPid)
  const readProcLink = (pid: string, name: string) => tryRead(() => readlinkSync(`/proc/${pid}/${name}`))
  const ownsSocket = (pid: string) =>
    readProcLink(pid, 'ns/net') === namespace &&
    tryRead(() => readdirSync(`/proc/${pid}/fd`))?.some(fd => readProcLink(pid, `fd/${fd}`) === `socket:[${inode}]`)
  let pid = readdirSync('/proc').findLast(each => /^\d/.test(each) && ownsSocket(each))
  for (
    ;
    pid && readProcLink(pid, 'ns/net') === namespace;
    pid = /^PPid:\s*(\d+)/m.exec(readProcFile(pid, 'status'))?.[1]
  )
    yield readProcFile(pid, 'environ') + readProcFile(pid, 'cmdline')
}
