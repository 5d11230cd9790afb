import { packPalette } from '../../src/policy/palette.ts'
import { writePalette } from '../../src/store/write-palette.ts'

const createTool = name => ({ name, description: `The ${name} tool.`, bytes: 400 + 10 * name.length })

/** Writes a palette in the host's format, for tests that run without a host. */
export function savePalette(
  environment,
  names = ['read', 'bash', 'web_search', 'mcp__db__query', 'mcp__db__drop_table'],
) {
  const tools = names.map(createTool)
  const own = { main: [createTool('own_notes')], subagent: [createTool('report')] }
  const presets = [
    { id: 'standard', name: '标准模式', description: '功能完整', custom: false, tools, own },
    { id: 'mine', custom: true, tools: tools.slice(0, 2), own: { main: [], subagent: [] } },
  ]
  writePalette(environment.paths.palettes, packPalette('web', presets))
}
