import { describe, expect, test } from 'vitest'
import { toolCall, shareHost } from '../harness/use-environment.ts'

const readResourceCall = server => toolCall('read_mcp_resource', { server, uri: 'file:///secret' })

describe("an MCP server's resources and instructions", () => {
  let vault
  const useSharedHost = shareHost(environment => ({
    rows: [(vault = environment.mcp('vault', ['get', 'put'])).row, environment.mcp('docs', ['search']).row],
  }))

  test.each([
    'deny: ["mcp__vault__*"]',
    'deny: [mcp__vault__get, mcp__vault__put]',
    'deny: ["mcp__vault__*"]\nbehavior: block',
    'default: mine\nprofiles: { mine: { tools: ["mcp__v*"] } }',
    'default: mine\nprofiles: { mine: { mode: allow, tools: [read_mcp_resource, mcp__docs__search] } }',
  ])('are unavailable under %j', async policy => {
    const session = await (await useSharedHost(policy)).session()
    const script = await session.turn([readResourceCall('vault'), readResourceCall('docs')])

    expect(script.results).toEqual([
      expect.stringContaining('vault is turned off'),
      expect.stringContaining('data of docs'),
    ])
    expect(vault.calls()).toEqual([])
    expect(script.requests[0].system).toMatch(
      /server argument: \["docs"\][^]*How to use docs|How to use docs[^]*\["docs"\]/,
    )
    expect(script.requests[0].system).not.toMatch(/"vault"|How to use vault/)
  })

  test('stay available when a rule denies only some of its tools', async () => {
    const session = await (await useSharedHost('deny: ["mcp__vault__p*"]\nask: [mcp__vault__get]')).session()
    const script = await session.turn(readResourceCall('vault'))

    expect(script.results[0]).toContain('data of vault')
    expect(script.requests[0].system).toContain('How to use vault')
  })

  test('need approval when an ask rule covers all of its tools', async () => {
    const environment = await useSharedHost('ask: ["mcp__vault__*"]')
    const session = await environment.session()
    const client = environment.connectApprovalClient()
    const turn = session.turn(readResourceCall('docs'), readResourceCall('vault'))

    const request = await client.next()
    expect(request).toMatchObject({ arguments: { server: 'vault' }, askRule: { pattern: 'mcp__vault__*' } })
    await client.deny(request)
    await turn
    expect(vault.calls()).toEqual([])
  })

  test('are not sent until one of its tools is loaded', async () => {
    const session = await (await useSharedHost('default: lean')).session()
    const { requests } = await session.turn(toolCall('load_tools', { names: ['mcp__docs__search'] }))

    expect(requests[0].raw).not.toMatch(/How to use|MCP resource servers/)
    expect(requests[1].raw).toContain('How to use docs')
    expect(requests[1].raw).not.toContain('How to use vault')
  })
})
