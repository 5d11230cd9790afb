import { getDisplayWidth } from '../../base/cell-width.ts'
import type { Key } from '../input/key-reader.ts'
import { getLineWidth, createSpan, type Line } from '../text/line.ts'

const MAX_CHARACTERS = 2000

/** One line of text being typed. */
export class TextField {
  private before: string[]
  private after: string[] = []

  constructor(value = '') {
    this.before = [...value]
  }

  get value(): string {
    return [...this.before, ...this.after].join('')
  }

  /** Returns whether the field consumed the key. */
  handleKey({ name, text }: Key): boolean {
    const { before, after } = this
    if (text)
      before.push(...[...text.replace(/[\r\n\t]+/g, ' ')].slice(0, MAX_CHARACTERS - before.length - after.length))
    else if (name === 'backspace') before.pop()
    else if (name === 'delete') after.shift()
    else if (name === 'left') after.unshift(...before.splice(-1))
    else if (name === 'right') before.push(...after.splice(0, 1))
    else if (name === 'home' || name === 'ctrl+a') after.unshift(...before.splice(0))
    else if (name === 'end' || name === 'ctrl+e') before.push(...after.splice(0))
    else if (name === 'ctrl+u') this.before = []
    else if (name === 'ctrl+w')
      this.before = [
        ...before
          .join('')
          .trimEnd()
          .replace(/\S{1,200}$/, ''),
      ]
    else return false
    return true
  }

  /** Renders the text around the cursor that fits in `width`. */
  renderLine(width: number): Line {
    const [cursorCharacter = ' ', ...rest] = this.after
    let visible = this.before.slice(-width)
    while (
      visible.length > 0 &&
      getLineWidth([createSpan(visible.join(''))]) + getDisplayWidth(cursorCharacter) + 2 > width
    )
      visible = visible.slice(1)
    return [
      createSpan(visible.length < this.before.length ? '…' : ''),
      createSpan(visible.join('')),
      createSpan(cursorCharacter, 'selected'),
      createSpan(rest.join('')),
    ]
  }
}
