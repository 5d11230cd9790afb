import { unescape } from 'node:querystring'
import { normalizeHost, getUrlPort } from '../../base/addresses.ts'
import { matchesWildcard } from '../../base/wildcard.ts'
import { PatternList } from '../patterns.ts'
import type { RuleMatcher } from './matcher.ts'
import type { CallRule } from './call-rule.ts'

export function createUrlMatcher({ host, port, path }: CallRule & { kind: 'url' }): RuleMatcher {
  const hostLiterals = normalizeHost(host).split('*')
  const matchesHostAndPort = (url: URL) =>
    [normalizeHost(url.hostname), url.hostname].some(name => matchesWildcard(name, hostLiterals)) &&
    (port === '' || port === getUrlPort(url))
  // A URL path also matches its descendants.
  const matchesPathPrefix = (pathname: string, pattern: string) =>
    matchesWildcard(`${pathname}/`, `${pattern.replace(/\/\**$/, '')}/*`.split('*'))
  return {
    kinds: ['url'],
    matchBroadly(operation) {
      if (operation.kind !== 'url') return 'no'
      if (!operation.url) return 'maybe'
      if (!matchesHostAndPort(operation.url)) return 'no'
      const pathname = unescape(operation.url.pathname).replace(/\/+/g, '/').toLowerCase()
      return matchesPathPrefix(pathname, unescape(path).toLowerCase())
        ? 'yes'
        : /\0|\/\.\./.test(pathname)
          ? 'maybe'
          : 'no'
    },
    matchesStrictly: operation =>
      operation.kind === 'url' &&
      !!operation.url &&
      matchesHostAndPort(operation.url) &&
      // A server may decode these sequences into a path traversal.
      (path === '' ||
        (matchesPathPrefix(operation.url.pathname, path) && !/%(?:00|2f|5c|25)|\.\./i.test(operation.url.pathname))),
  }
}

/** Returns every value at the key path `keys`, flattening arrays. A missing value is `undefined`. */
function getValuesAtPath(value: unknown, keys: readonly string[], normalize: (key: string) => string): unknown[] {
  if (Array.isArray(value))
    return value.length > 0 ? value.flatMap(item => getValuesAtPath(item, keys, normalize)) : [undefined]
  const [key, ...rest] = keys
  if (key === undefined) return [value]
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : []
  const matchingEntries = entries.filter(([name]) => normalize(name) === normalize(key))
  return matchingEntries.length > 0
    ? matchingEntries.flatMap(([, child]) => getValuesAtPath(child, rest, normalize))
    : [undefined]
}

const stringifyValue = (value: unknown): string =>
  typeof value === 'object' ? JSON.stringify(value) : String(value as string)
const normalizeText = (text: string): string => text.trim().toLowerCase()

export function createArgumentMatcher({ tool, tests }: CallRule & { kind: 'arguments' }): RuleMatcher {
  const tools = new PatternList([tool])
  const matchesArguments = (args: unknown, quantifier: 'some' | 'every', normalize: (text: string) => string) =>
    tests.every(([key, glob]) =>
      getValuesAtPath(args, key.split('.'), normalize)[quantifier](
        value => value !== undefined && matchesWildcard(normalize(stringifyValue(value)), normalize(glob).split('*')),
      ),
    )
  return {
    kinds: ['tool'],
    matchBroadly: (operation, call) =>
      operation.kind === 'tool' && tools.has(call.tool) && matchesArguments(call.arguments, 'some', normalizeText)
        ? 'yes'
        : 'no',
    matchesStrictly: (_, call) => tools.has(call.tool) && matchesArguments(call.arguments, 'every', text => text),
  }
}
