import type { Commands } from '../input/commands.ts'
import type { ListProps } from '../parts/list-pane.tsx'

/** A cursor on a changing list. It follows the selected item's key, not its index. */
export class ListState<Item> {
  /** The rows on screen, as last shown. */
  private height = 1
  private readonly getItems: () => readonly Item[]
  private readonly getKey: (item: Item) => string | undefined
  private key: string | undefined
  private cursorIndex = 0
  private readonly followsTop: boolean
  private isAtTop = true

  /**
   * An item with no key is a heading, which the cursor skips. With `followsTop`, a cursor that is at the top stays
   * there when items arrive above it.
   */
  constructor(
    getItems: () => readonly Item[],
    getKey: (item: Item) => string | undefined,
    { followsTop = false } = {},
  ) {
    this.followsTop = followsTop
    this.getItems = getItems
    this.getKey = getKey
  }

  get items(): readonly Item[] {
    return this.getItems()
  }

  /** -1 when nothing can be selected. */
  get index(): number {
    const { items, key } = this
    if (this.followsTop && this.isAtTop) return this.selectNearest(items, 0, 1)
    if (key !== undefined && this.getKeyAt(items, this.cursorIndex) === key) return this.cursorIndex
    const found = key === undefined ? -1 : items.findIndex(item => this.getKey(item) === key)
    return this.selectNearest(items, found >= 0 ? found : this.cursorIndex, 1)
  }

  get selected(): Item | undefined {
    return this.items[this.index]
  }

  get props(): ListProps<Item> {
    return { items: this.items, index: this.index, onPageSize: this.setHeight }
  }

  get commands(): Commands {
    return {
      ...this.arrowCommands,
      'page.up': () => this.move(-this.height),
      'page.down': () => this.move(this.height),
      'page.first': () => this.move(-Infinity),
      'page.last': () => this.move(Infinity),
    }
  }

  get arrowCommands(): Commands {
    return { 'list.up': () => this.move(-1), 'list.down': () => this.move(1) }
  }

  select(key: string | undefined): void {
    this.key = key
    this.isAtTop = key === undefined
    if (this.isAtTop) this.cursorIndex = 0
  }

  move(offset: number): void {
    const { items } = this
    this.isAtTop =
      this.selectNearest(items, this.index + offset, Math.sign(offset)) <=
      items.findIndex(item => this.getKey(item) !== undefined)
  }

  private readonly setHeight = (rows: number): void => {
    this.height = Math.max(1, rows)
  }

  private getKeyAt(items: readonly Item[], cursorIndex: number): string | undefined {
    const item = items[cursorIndex]
    return item === undefined ? undefined : this.getKey(item)
  }

  /** Goes to the nearest selectable item, looking in `direction` first. */
  private selectNearest(items: readonly Item[], requestedIndex: number, direction: number): number {
    for (const step of [direction, -direction]) {
      for (
        let cursorIndex = Math.max(0, Math.min(items.length - 1, requestedIndex));
        cursorIndex >= 0 && cursorIndex < items.length;
        cursorIndex += step
      ) {
        const key = this.getKeyAt(items, cursorIndex)
        if (key === undefined) continue
        this.key = key
        return (this.cursorIndex = cursorIndex)
      }
    }
    return -1
  }
}

/** Returns a predicate: every word of `filter` must occur in one of `texts`, ignoring case. */
export function createFilterMatcher(filter: string): (...texts: (string | null | undefined)[]) => boolean {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean)
  return (...texts) => words.every(word => texts.some(text => text?.toLowerCase().includes(word)))
}
