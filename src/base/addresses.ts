import { BlockList, isIP } from 'node:net'

export const LOCALHOST = 'localhost'

/** `host` has the format of `URL.hostname`. */
export interface NetworkTarget {
  host: string
  port: number
}

/** Matches URL-parser output. Connecting to the unspecified address also reaches loopback. */
const LOOPBACK = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:(?:7f\w\w:\w+|0:0)\])$/

/** Maps equivalent forms of a parsed URL's `hostname` to one canonical string. */
export function normalizeHost(hostname: string): string {
  const host = hostname.replace(/\.+$/, '')
  const [, high = '', low = ''] = /^\[::ffff:(\w+):(\w+)\]$/.exec(host) ?? []
  if (LOOPBACK.test(host) && !host.includes('*')) return LOCALHOST
  return high ? Buffer.from(high.padStart(4, '0') + low.padStart(4, '0'), 'hex').join('.') : host
}

/** Normalizes a hostname or IP address. Undefined if `text` is neither. */
export function parseHost(text: string): string | undefined {
  const url = URL.parse(`http://${isIP(text) === 6 ? `[${text}]` : text}`)
  return url?.href === `http://${url?.hostname}/` ? normalizeHost(url.hostname) || undefined : undefined
}

export const getUrlPort = ({ port, protocol }: URL): string => port || (protocol === 'http:' ? '80' : '443')

export const stripBrackets = (host: string): string => host.replace(/^\[|\]$/g, '')

const PRIVATE_SUBNETS =
  '0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 fc00::/7 fe80::/10'.split(' ')

let privateRanges: BlockList | undefined

/** `host` must be normalized. On these hosts, each port is a separate service. */
export function isLocalOrPrivateHost(host: string): boolean {
  const getAddressFamily = (address: string) => (address.includes(':') ? 'ipv6' : 'ipv4')
  if (!privateRanges) {
    privateRanges = new BlockList()
    for (const [start = '', prefixLength] of PRIVATE_SUBNETS.map(range => range.split('/')))
      privateRanges.addSubnet(start, Number(prefixLength), getAddressFamily(start))
  }
  return host === LOCALHOST || privateRanges.check(stripBrackets(host), getAddressFamily(host))
}
