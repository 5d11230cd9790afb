import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { encodePath, decodePath } from '../../src/base/file-names.ts'
import { watchPath } from '../../src/base/watch-path.ts'

test('decodePath and encodePath round-trip any bytes, and decode a UTF-8 component beside an invalid one', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.uint8Array(), (text, nameBytes) => {
      const bytes = Buffer.concat([Buffer.from(`${text}/`), nameBytes])
      expect(Buffer.from(encodePath(decodePath(bytes)))).toEqual(bytes)
      expect(decodePath(bytes).slice(0, text.length)).toBe(text)
    }),
  )
})

test('a path with non-UTF-8 names is watched, not polled', async () => {
  const root = mkdtempSync(`${tmpdir()}/guard-`)
  onTestFinished(() => rmSync(root, { recursive: true }))
  mkdirSync(encodePath(`${root}/caf\udce9`))
  const [path, onChange] = [`${root}/caf\udce9/cl\udce9`, vi.fn()]
  vi.useFakeTimers()
  onTestFinished(watchPath(path, onChange))
  vi.advanceTimersByTime(60_000).useRealTimers()
  expect(onChange).not.toHaveBeenCalled()
  writeFileSync(encodePath(path), '')
  await expect.poll(() => onChange.mock.calls.length).toBeGreaterThan(0)
})
