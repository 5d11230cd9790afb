import { parsePatch, type ProposedEdit } from '../../calls/patch-format.ts'
import { getToolEntry } from '../../calls/tools.ts'
import type { Effect } from '../../ipc/request.ts'
import type { ExecutionTarget } from './generation.ts'
import type { CallView } from './services.ts'

const EFFECT_BY_KIND: Record<string, Effect> = {
  terminal: 'command',
  execute: 'command',
  diff: 'edit',
  edit: 'edit',
  delete: 'edit',
  move: 'edit',
  read: 'read',
  search: 'read',
  fetch: 'read',
}

/** The arguments of DSH's own editors that a diff shows in full. */
const DIFF_KEYS = ['file_path', 'path', 'content', 'file_text', 'old_string', 'new_string', 'old_str', 'new_str']

export interface Presentation {
  effect: Effect
  commandKey?: string
  edits: ProposedEdit[]
  /** The arguments that the command or the edits show. */
  shownKeys: string[]
}

function getCallView({ definition }: ExecutionTarget, args: unknown): CallView | undefined {
  try {
    return definition?.presentCall?.(args)
  } catch {
    // A tool's presenter may throw on invalid arguments, which are then shown raw.
    return undefined
  }
}

/** Derives the command or the edits that a card shows from the tool's own presenter. */
export function buildPresentation(
  target: ExecutionTarget,
  args: unknown,
  fields: Record<string, unknown>,
): Presentation {
  const view = getCallView(target, args)
  // A diff against this machine's files would misrepresent an edit on another machine.
  if (target.remoteHost !== undefined && view?.card !== 'terminal') return { effect: 'other', edits: [], shownKeys: [] }
  if (getToolEntry(target.toolName).input === 'patch') {
    const edits = parsePatch(fields.input)
    return { effect: 'edit', edits: edits ?? [], shownKeys: edits ? ['input'] : [] }
  }
  const effect = EFFECT_BY_KIND[view?.kind ?? view?.card ?? ''] ?? 'other'
  if (effect === 'command') {
    const text = view?.card === 'terminal' ? view.title : view?.rawInput
    const commandKey = ['command', 'code'].find(key => typeof text === 'string' && fields[key] === text)
    return { effect, commandKey, edits: [], shownKeys: commandKey ? [commandKey] : [] }
  }
  const edits: ProposedEdit[] =
    view?.diffs?.map(diff => ({
      ...diff,
      replaceAll: fields.replace_all === true,
      anyLineEnds: 'old_string' in fields,
    })) ?? []
  const { command, path, insert_line: afterLine, new_str: newText } = fields
  if (
    effect === 'edit' &&
    command === 'insert' &&
    typeof path === 'string' &&
    typeof afterLine === 'number' &&
    typeof newText === 'string'
  ) {
    edits.push({ path, oldText: '', newText, afterLine })
  }
  const shown = new Set<unknown>(edits.flatMap(edit => [edit.path, edit.oldText, edit.newText]))
  return {
    effect,
    edits,
    shownKeys: DIFF_KEYS.filter(key => typeof fields[key] === 'string' && shown.has(fields[key])),
  }
}
