import type { LookupAddress } from 'node:dns'
import { lookup } from 'node:dns/promises'
import { Agent, type Server as HttpServer } from 'node:http'
import { createServer, isIP, type LookupFunction, type Socket } from 'node:net'
import { RequestError, Server, type PrepareRequestFunctionResult } from 'proxy-chain'
import { getProxyForUrl } from 'proxy-from-env'
import {
  isLocalOrPrivateHost,
  LOCALHOST,
  parseHost,
  stripBrackets,
  type NetworkTarget,
} from '../../../base/addresses.ts'
import { connectUpstream, spliceSockets } from './splice-sockets.ts'

/** Resolves to a message if the connection is denied. `name` is the hostname that resolved to `target`. */
export type ConnectionAuthorizer = (target: NetworkTarget, name?: string) => Promise<string | undefined>

const LOOPBACK_ADDRESSES: LookupAddress[] = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
]

/** `proxy-chain` identifies errors by class name, which minification changes. */
const createRequestError = (status: number, text: string): Error =>
  Object.assign(new RequestError(`${text}\n`, status), { name: 'RequestError' })

async function assertAuthorized(authorize: ConnectionAuthorizer, target: NetworkTarget, name?: string): Promise<void> {
  const denial = await authorize(target, name)
  if (denial) throw createRequestError(403, denial)
}

/** Authorizes the public addresses of `host` or, if it has none, only its first local or private one. */
async function resolveAuthorizedAddresses(
  { host, port }: NetworkTarget,
  authorize: ConnectionAuthorizer,
): Promise<LookupAddress[]> {
  const resolved = await lookup(host, { all: true }).catch(() => {
    throw createRequestError(502, `${host} was not found.`)
  })
  const addressesByHost = Map.groupBy(resolved, ({ address }) => parseHost(address) ?? LOCALHOST)
  const publicHosts = [...addressesByHost.keys()].filter(each => !isLocalOrPrivateHost(each))
  const hosts = publicHosts.length > 0 ? publicHosts : [...addressesByHost.keys()].slice(0, 1)
  for (const each of hosts) await assertAuthorized(authorize, { host: each, port }, host)
  return hosts.flatMap(each => addressesByHost.get(each) ?? [])
}

/** Resolves the hostname only after authorization, since a DNS query can exfiltrate a secret. */
async function resolveRoute(
  target: NetworkTarget,
  isHttp: boolean,
  authorize: ConnectionAuthorizer,
): Promise<PrepareRequestFunctionResult> {
  const { host, port } = target
  await assertAuthorized(authorize, target)
  const upstreamProxyUrl = host !== LOCALHOST && getProxyForUrl(`${isHttp ? 'http' : 'https'}://${host}:${port}`)
  if (upstreamProxyUrl) return { upstreamProxyUrl }
  if (isIP(stripBrackets(host))) return {}
  const addresses = host === LOCALHOST ? LOOPBACK_ADDRESSES : await resolveAuthorizedAddresses(target, authorize)
  const dnsLookup = (_: string, { all }: { all?: boolean }, done: (...result: unknown[]) => void) =>
    all ? done(null, addresses) : done(null, addresses[0]?.address, addresses[0]?.family)
  return { dnsLookup: dnsLookup as PrepareRequestFunctionResult['dnsLookup'] }
}

/** `proxy-chain` answers CONNECT and passes `client` to the returned server. Its built-in tunnel is slower. */
async function createTunnel(
  client: Socket,
  { host, port }: NetworkTarget,
  dnsLookup?: LookupFunction,
): Promise<HttpServer> {
  const upstream = await connectUpstream(client, { host: stripBrackets(host), port, lookup: dnsLookup }).catch(() => {
    throw createRequestError(502, `${host}:${port} takes no connection.`)
  })
  return createServer(() => spliceSockets(client, upstream)) as HttpServer
}

/** Creates an HTTP proxy that forwards authorized connections and does not intercept TLS. */
export function createProxy(getAuthorizer: (client: Socket) => ConnectionAuthorizer): Server {
  const httpAgent = new Agent({ keepAlive: true, timeout: 5000 })
  const proxy = new Server({
    authRealm: 'dsh-guard-tui',
    prepareRequestFunction: async ({ request: { socket }, hostname, port, isHttp }) => {
      // After CONNECT the socket has no error listener, and the client may disconnect while approval is pending.
      if (!isHttp) socket.on('error', () => {})
      const host = parseHost(hostname)
      if (!host) throw createRequestError(400, 'That is no host.')
      const route = await resolveRoute({ host, port }, isHttp, getAuthorizer(socket))
      if (socket.destroyed) throw createRequestError(400, 'The client has gone.')
      if (isHttp || route.upstreamProxyUrl) return { ...route, httpAgent }
      // Rules treat every loopback address as `localhost`, but each address can have its own services.
      const target = { host: isIP(hostname) ? hostname : host, port }
      return { customConnectServer: await createTunnel(socket, target, route.dnsLookup) }
    },
  })
  // A request body stays unread for as long as approval is pending.
  proxy.server.requestTimeout = 0
  proxy.server.unref().on('close', () => httpAgent.destroy())
  return proxy
}
