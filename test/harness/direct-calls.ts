import { expect } from 'vitest'
import { toolCall } from './test-environment.ts'

const createSubstringMatchers = texts => texts.map(text => expect.stringContaining(text))
const inputSchema = { type: 'object', properties: { tag: { type: 'string' } }, required: ['tag'] }
export const DB_TOOLS = ['query', 'purge', 'drop', 'secret'].map(name => ({ name, inputSchema }))

/** Asserts the results of calls to tools that are not loaded yet. `db` is an MCP server with `DB_TOOLS`. */
export async function checkDirectCalls(environment, db) {
  environment.setPolicy('default: lean\nask: [mcp__db__drop]\ndeny: [mcp__db__secret, "mcp__wiki__*"]')
  const client = environment.connectApprovalClient()
  const main = environment.scriptModel(
    toolCall('job_list'),
    toolCall('mcp__db__query', { tag: 'a' }),
    toolCall('mcp__db__purge', { tag: 'b', dry_run: true }),
    toolCall('mcp__db__drop', { tag: 'c' }),
    toolCall('mcp__db__secret', { tag: 'd' }),
    toolCall('purge', {}),
    toolCall('list_background_jobs', {}),
  )
  const finished = environment.runScript(main)
  await client.deny(await client.next())
  await finished

  expect(db.calls()).toEqual(['query a'])
  expect(main.results[0]).not.toContain('Error')
  expect(main.results.slice(1)).toEqual(
    createSubstringMatchers([
      'query ran',
      'Its schema: {"name":"mcp__db__purge"',
      'refused',
      'turned off',
      'matches: mcp__db__purge',
      'job_list',
    ]),
  )
  const hints = new Set(
    main.requests
      .at(-1)
      .userTexts.join('\n')
      .match(/You have more tools.*/g),
  )
  expect([...hints]).toEqual(createSubstringMatchers(['You can use db, ']))
}
