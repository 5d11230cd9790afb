/** What DSH's `glob` and `grep` return. */
interface SearchResult {
  paths?: string[]
  matches?: { path: string }[]
}

/** Returns `value` without the paths that match `isHidden`, and the number of omitted files. */
export function omitHiddenFiles(
  value: unknown,
  isHidden: (path: string) => boolean,
): { value: SearchResult; hiddenCount: number } {
  const searchResult = (value ?? {}) as SearchResult
  const { paths, matches } = searchResult
  const hidden = new Set([...new Set(paths ?? matches?.map(({ path }) => path))].filter(isHidden))
  return {
    value: {
      ...searchResult,
      ...(paths && { paths: paths.filter(path => !hidden.has(path)) }),
      ...(matches && { matches: matches.filter(({ path }) => !hidden.has(path)) }),
    },
    hiddenCount: hidden.size,
  }
}
