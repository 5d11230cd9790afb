import { expect, test } from 'vitest'
import { attributeChanges } from '../../src/checkpoints/attribution.ts'

const WRITE = { id: 'write', paths: ['Docs/Notes.md'] }
const PROGRAM = { id: 'program' }
const NESTED = { id: 'nested', parent: 'program' }
const JOB = { id: 'job', isBackground: true }

test.each([
  ['docs/notes.md', [JOB, PROGRAM, WRITE], ['write']],
  ['docs', [WRITE], ['write']],
  ['doc', [WRITE], []],
  ['other', [JOB, PROGRAM, NESTED, WRITE], ['nested']],
  ['other', [JOB, WRITE], ['job']],
])('a change of %s goes to the most specific running call', (path, runningCalls, expectedIds) => {
  expect(attributeChanges([{ path }], runningCalls, 0)).toMatchObject([{ calls: expectedIds }])
})
