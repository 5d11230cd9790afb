import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { findDirectEffect } from '../../src/calls/program-effects.ts'

const TOOL_ONLY = [
  "inspect(await tools.bash({ command: 'node -e \"process.exit()\"', description: 'Run' }))",
  "const files: string[] = (await tools.glob({ pattern: '*.ts' })).paths\nfor (const file of files) inspect(file)",
  'const results = await Promise.all(names.map(name => tools.read({ file_path: name })))\nreturn results[0]',
  'names.forEach((name, index) => console.log(`${name}: ${results[index].content}`))',
  'for (let i = 0; i < lines.length; i++) { const line = lines[i]; inspect(line, lines[i + 1], lines[lines.length - 1]) }',
  'for (const word of words) counts[word] = (counts[word] ?? 0) + 1',
  "const { join } = await import('node:path')\ninspect(join('a', 'b'))",
  'const options = { process: 1, fetch: true, constructor: 2 }\ninspect(options.process)',
  'type Reply = Response | File\nconst reply: Reply | undefined = undefined',
  'try { await tools.write({ file_path: "a", content: "" }) } catch (error) { inspect(String(error)) }',
]

const WITH_EFFECTS = [
  "(await import('node:fs')).rmSync('src', { recursive: true })",
  'await import(name)',
  "import fs from 'node:fs'",
  "require('child_process').execSync('git reset --hard')",
  "await fetch('http://localhost:1')",
  "process.getBuiltinModule('fs')",
  'const { fetch: get } = globalThis',
  'inspect({ process })',
  'new WebSocket(address)',
  'eval(text)',
  "tools.read.constructor('return process')()",
  "tools.read['constructor']('return process')()",
  "tools.read['constr' + 'uctor']('return process')()",
  'tools.read[`constructor`](code)()',
  'const make = tools.read[key]',
  'const { constructor: make } = tools.read',
  'const { [key]: make } = tools.read',
  'tools.read[key].call(null, code)',
  'const make = (tools.read[key] ||= 1)',
  'for (let i = 0; ; ) { i = key; const make = tools.read[i] }',
  'for (let i = 0; ; ) keys.map(i => tools.read[i])',
  'Object.getPrototypeOf(tools.read)',
  '(function () { return this })()',
  '(process as any).exit()',
  'const = not a program',
]

test.each(TOOL_ONLY)('%j only calls tools', source => expect(findDirectEffect(source)).toBeUndefined())

test.each(WITH_EFFECTS)('%j can have a direct effect', source => expect(findDirectEffect(source)).toBeDefined())

test('an effect is detected at any nesting depth, but not inside a string literal', () => {
  const wrappers = [
    body => `if (ready) { ${body} }`,
    body => `const run = async () => { ${body} }`,
    body => `class Task { async run() { ${body} } }`,
    body => `try {} finally { ${body} }`,
    body => `inspect(\`\${await (async () => { ${body} })()}\`)`,
    body => `async function run(done = async () => { ${body} }) {}`,
  ]
  const nest = (body, chosen) => chosen.reduce((inner, wrap) => wrap(inner), body)
  const nestings = fc.array(fc.constantFrom(...wrappers), { maxLength: 5 })
  fc.assert(
    fc.property(fc.constantFrom(...WITH_EFFECTS), nestings, (source, chosen) => {
      expect(findDirectEffect(nest(source, chosen))).toBeDefined()
      expect(findDirectEffect(nest(`inspect(${JSON.stringify(source)})`, chosen))).toBeUndefined()
    }),
  )
})
