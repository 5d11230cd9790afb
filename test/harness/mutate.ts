/** Returns a function that makes a few random edits to a text, some of them long. */
export const createMutator = (random, fragments) => text => {
  for (let edits = 1 + random.below(4); edits > 0; edits--) {
    const offset = random.below(text.length)
    const fragment = random.below(4) === 0 ? text.slice(random.below(text.length)).slice(0, 30) : random.pick(fragments)
    text =
      text.slice(0, offset) +
      fragment.repeat(random.below(40) === 0 ? random.below(3000) : random.below(2)) +
      text.slice(offset + random.below(6))
  }
  return text
}
