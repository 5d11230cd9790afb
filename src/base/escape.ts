const PRINTABLE_ASCII = /^[\n -~]*$/

/**
 * Characters that a terminal interprets or hides: controls, bidirectional marks, invisible characters, lookalikes
 * of U+0020, the blank Braille cell, and runs of combining marks long enough to overlap adjacent lines.
 */
const UNSAFE = /[^\n -~](?<=[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]|\p{M}{4})/gu

const SHORT_ESCAPES: Record<string, string> = { '\t': '\\t', '\r': '\\r' }

function escapeCharacter(character: string): string {
  const code = character.codePointAt(0) ?? 0
  const hex = code.toString(16)
  if (code > 0xffff) return `\\u{${hex}}`
  return SHORT_ESCAPES[character] ?? (code > 0xff ? `\\u${hex.padStart(4, '0')}` : `\\x${hex.padStart(2, '0')}`)
}

/** Makes text safe for a terminal or a log, and keeps its line breaks. */
export const escapeLines = (text: string): string =>
  PRINTABLE_ASCII.test(text) ? text : text.replace(UNSAFE, escapeCharacter)

/**
 * `UNSAFE` characters that occur in normal text: an emoji's selector or joiner, the non-joiner of Persian, and a
 * full-width space beside Chinese or Japanese, unless it fakes the start of a comment.
 */
const ALLOWED_IN_CONTENT = new RegExp(
  [
    String.raw`(?<=\p{Extended_Pictographic})[\ufe0e\ufe0f]|(?<=[\d#*])\ufe0f(?=\u20e3)`,
    String.raw`(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)\u200d(?=\p{Extended_Pictographic})`,
    String.raw`(?<=\p{sc=Arabic})\u200c(?=\p{sc=Arabic})`,
    String.raw`(?<=[\u3001-\u9fff\uff01-\uff60]\u3000{0,16})\u3000(?!#)|\u3000(?=\u3000{0,16}[\u3001-\u9fff\uff01-\uff60])`,
  ].join('|'),
  'uy',
)

/** Like `escapeLines`, for the content of a file rather than a command or a path. */
export function escapeContent(text: string): string {
  if (PRINTABLE_ASCII.test(text)) return text
  return text.replace(UNSAFE, (character, offset: number) => {
    ALLOWED_IN_CONTENT.lastIndex = offset
    return ALLOWED_IN_CONTENT.test(text) ? character : escapeCharacter(character)
  })
}

/** Makes text safe for one line of a terminal or a log. */
export const escapeText = (text: string): string => escapeLines(text).replaceAll('\n', '\\n')

/** JSON that parses to the same value and is safe to print. */
export function stringifySafeJson(value: unknown, indent?: number): string {
  const json = JSON.stringify(value, undefined, indent) ?? 'null'
  if (PRINTABLE_ASCII.test(json)) return json
  return json.replace(UNSAFE, character =>
    character.replace(/[^]/g, unit => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  )
}

export const truncateText = (text: string, maxLength: number): string =>
  text.length > maxLength ? `${text.slice(0, maxLength - 1).toWellFormed()}…` : text
