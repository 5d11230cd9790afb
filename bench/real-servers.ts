import { join } from 'node:path'
import { CHECKOUT } from '../test/harness/test-environment.ts'

/** Four public MCP servers that list their tools offline. With DSH's own they make 106 tools. */
export function createRealServerRows(environment) {
  const createRow = (serverName, script, ...args) => ({
    id: `mcp-${serverName}`,
    name: '@deepseek-ai/dsh-mcp-client',
    config: {
      transport: 'stdio',
      serverName,
      command: process.execPath,
      args: [join(CHECKOUT, 'host/node_modules', script), ...args],
    },
  })
  return [
    createRow('playwright', '@playwright/mcp/cli.js', '--caps', 'vision,pdf'),
    createRow('filesystem', '@modelcontextprotocol/server-filesystem/dist/index.js', environment.stage.workspace),
    createRow('memory', '@modelcontextprotocol/server-memory/dist/index.js'),
    createRow('github', '@modelcontextprotocol/server-github/dist/index.js'),
  ]
}
