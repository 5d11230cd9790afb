/** Case-insensitive access to a parsed object, which records the keys that were read. */
export class FieldReader {
  readonly entries: [key: string, value: unknown][]
  private readonly readKeys = new Set<string>()
  private readonly children = new Map<string, FieldReader>()

  constructor(object: unknown) {
    this.entries = typeof object === 'object' && object ? Object.entries(object) : []
  }

  /** The keys that were not read, including those of the tables that `getTable` returned. */
  get unreadKeys(): string[] {
    const keys = this.entries.map(([key]) => key).filter(key => !this.readKeys.has(key.trim().toLowerCase()))
    return [...keys, ...this.children.values().flatMap(child => child.unreadKeys)]
  }

  getValue(key: string): unknown {
    this.readKeys.add(key.toLowerCase())
    return this.entries.findLast(([name]) => name.trim().toLowerCase() === key.toLowerCase())?.[1] ?? undefined
  }

  getTable(key: string): FieldReader {
    const child = this.children.get(key) ?? new FieldReader(this.getValue(key))
    this.children.set(key, child)
    return child
  }

  getList(key: string): unknown[] {
    return [this.getValue(key) ?? []].flat()
  }

  getStrings(key: string): string[] {
    return this.getList(key).map(toText)
  }
}

/** A value that is not a string becomes a NUL, which is invalid in any rule. */
export const toText = (value: unknown): string =>
  typeof value === 'string' ? value.replaceAll('\u00a0', ' ').trim() : '(\0'
