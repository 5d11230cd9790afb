import { isDeepStrictEqual } from 'node:util'
import { UserFacingError } from '../../base/user-facing-error.ts'
import type { Profile } from '../schema.ts'

type PlainObject = Record<string, unknown>

const isPlainObject = (value: unknown): value is PlainObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
const getOwnValue = (values: PlainObject, key: string): unknown =>
  Object.hasOwn(values, key) ? values[key] : undefined
const getAllKeys = (...objects: PlainObject[]): string[] => [...new Set(objects.flatMap(Object.keys))]

/** Applies the change from `base` to `mine` onto `theirs`, which preserves concurrent changes. */
export function mergeThreeWay<T>(base: T, mine: T, theirs: T): T {
  if (isDeepStrictEqual(base, mine)) return theirs
  if (isDeepStrictEqual(base, theirs)) return mine
  if (Array.isArray(theirs) && (Array.isArray(mine) || mine === undefined)) {
    const indexByJson = (list: unknown) =>
      new Map((Array.isArray(list) ? list : []).map(item => [JSON.stringify(item), item]))
    const [baseItems, myItems] = [indexByJson(base), indexByJson(mine)]
    const kept = [...indexByJson(theirs)].filter(([text]) => myItems.has(text) || !baseItems.has(text))
    return [...new Map([...kept, ...[...myItems].filter(([text]) => !baseItems.has(text))]).values()] as T
  }
  if (isPlainObject(theirs) && (isPlainObject(mine) || mine === undefined)) {
    const before = isPlainObject(base) ? base : {}
    const after = mine ?? {}
    const entries = getAllKeys(theirs, after).map(key => [
      key,
      mergeThreeWay(getOwnValue(before, key), getOwnValue(after, key), getOwnValue(theirs, key)),
    ])
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as T
  }
  return mine
}

/** Throws if both sides edited the profile and the versions differ in `mode`, which changes what `tools` means. */
export function assertMergeable(name: string, ...versions: [base?: Profile, mine?: Profile, theirs?: Profile]): void {
  const [base, mine, theirs] = versions
  if (isDeepStrictEqual(base, mine) || isDeepStrictEqual(base, theirs)) return
  const modes = new Set([base, mine, theirs].map(profile => profile && (profile.mode ?? 'deny')))
  if (modes.size > 1) throw new UserFacingError('edit.modeChanged', { name })
}

/** The dotted key paths at which `before` and `after` differ, such as `profiles.mine`. */
export function findChangedPaths(before: PlainObject, after: PlainObject, depth = 2): string[] {
  return getAllKeys(before, after).flatMap(key => {
    const [oldValue = {}, newValue = {}] = [getOwnValue(before, key), getOwnValue(after, key)]
    if (isDeepStrictEqual(getOwnValue(before, key), getOwnValue(after, key))) return []
    const nestedPaths =
      depth > 1 && isPlainObject(oldValue) && isPlainObject(newValue)
        ? findChangedPaths(oldValue, newValue, depth - 1)
        : []
    return nestedPaths.length > 0 ? nestedPaths.map(path => `${key}.${path}`) : [key]
  })
}
