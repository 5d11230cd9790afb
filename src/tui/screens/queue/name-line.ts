import { truncateLine, getLineWidth, createSpan, type Line } from '../../text/line.ts'

/** Truncates "session › subagent" to `width`, keeping part of both names. */
export function buildAgentNameLine(name: string, width: number): Line {
  const separatorIndex = name.lastIndexOf(' › ')
  if (separatorIndex < 0) return truncateLine([createSpan(name)], width)
  const subagent = [createSpan(name.slice(separatorIndex))]
  const session = truncateLine(
    [createSpan(name.slice(0, separatorIndex))],
    Math.max(Math.ceil(width / 2), width - getLineWidth(subagent)),
  )
  return truncateLine([...session, ...subagent], width)
}
