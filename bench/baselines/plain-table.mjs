// The Tools table as plain Ink would have it: default options, a box for each cell, and a window that follows the cursor.
import { readFileSync } from 'node:fs'
import { Box, render, Text, useInput } from 'ink'
import { createElement as h, useState } from 'react'

const tools = JSON.parse(readFileSync(process.argv[2], 'utf8')).tools
const WIDTHS = [38, 18, 10, 14, 7, 8]
const ROWS = 28

function Table() {
  const [cursor, setCursor] = useState(0)
  useInput(input => setCursor(index => (index + (input === 'j' ? 1 : tools.length - 1)) % tools.length))
  const top = Math.max(0, cursor - ROWS + 1)
  const renderRow = (cells, key, inverse) =>
    h(
      Box,
      { key },
      ...cells.map((cell, column) =>
        h(
          Box,
          { width: WIDTHS[column] },
          h(
            Text,
            {
              inverse,
              wrap: 'truncate',
              color: column === 1 ? 'green' : undefined,
              dimColor: column === 2 || column === 3,
            },
            cell,
          ),
        ),
      ),
    )
  return h(
    Box,
    { flexDirection: 'column' },
    h(Text, null, '1 Queue  2 Presets  3 Profiles  4 Tools  5 Audit  6 Diagnostics'),
    h(Text, { dimColor: true }, '─'.repeat(120)),
    h(Text, { bold: true }, `${tools.length} restrictable, 0 own-layer`),
    renderRow(['Tool', 'State', 'Provider', 'Layer', 'Bytes', 'Tokens']),
    tools
      .slice(top, top + ROWS)
      .map((tool, index) =>
        renderRow(
          [tool.name, '● on', 'big', 'restrictable', String(tool.bytes), String(Math.round(tool.bytes / 4))],
          tool.name,
          top + index === cursor,
        ),
      ),
    h(Text, { dimColor: true }, '─'.repeat(120)),
    h(Text, { bold: true }, `${tools[cursor].name}: on; the agent has no profile`),
    h(Text, { dimColor: true }, tools[cursor].description),
    h(Text, { dimColor: true }, '─'.repeat(120)),
    h(Text, null, 'Enter details  p next preset  r role  s sort by size  / filter  ? keys'),
  )
}

render(h(Table))
