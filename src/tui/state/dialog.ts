import type { Commands } from '../input/commands.ts'
import type { Block } from '../text/document.ts'
import type { Line } from '../text/line.ts'
import { ListState } from './list-state.ts'
import { ScrollState } from './scroll-state.ts'
import { TextField } from './text-field.ts'

export interface Choice {
  key: string
  line: (width: number) => Line
  /** The details that are shown while it is selected. */
  preview?: () => Block[]
}

/** An action may throw, which leaves its dialog open with a notice. */
export type Dialog = { title: string; extraCommands?: Commands } & (
  | { kind: 'viewer'; blocks: Block[]; scroll: ScrollState }
  /** With `needsYes` it takes only `y`, so that a stray Enter does nothing. */
  | { kind: 'confirm'; blocks: Block[]; scroll: ScrollState; needsYes: boolean; run(): unknown }
  | { kind: 'input'; about: Block[]; field: TextField; run(value: string): unknown }
  | { kind: 'picker'; list: ListState<Choice>; run(key: string): unknown }
)

export const createViewerDialog = (title: string, blocks: Block[]): Dialog => ({
  kind: 'viewer',
  title,
  blocks,
  scroll: new ScrollState(),
})

export const createConfirmDialog = (title: string, blocks: Block[], run: () => unknown, needsYes = true): Dialog => ({
  kind: 'confirm',
  title,
  blocks,
  scroll: new ScrollState(),
  needsYes,
  run,
})

export const createInputDialog = (
  title: string,
  about: string,
  value: string,
  run: (value: string) => unknown,
): Dialog => ({
  kind: 'input',
  title,
  about: [{ text: about, style: 'dim' }],
  field: new TextField(value),
  run,
})

export function createPickerDialog(
  title: string,
  choices: Choice[],
  current: string | undefined,
  run: (key: string) => unknown,
): Dialog {
  const list = new ListState(
    () => choices,
    choice => choice.key,
  )
  list.select(current)
  return { kind: 'picker', title, list, run }
}

/** `finish` runs the action, and closes the dialog if that succeeds. */
export function getDialogCommands(dialog: Dialog, finish: (action?: () => unknown) => unknown): Commands {
  const close: Commands = { 'dialog.close': () => finish(), 'dialog.no': dialog.kind !== 'input' && (() => finish()) }
  if (dialog.kind === 'input')
    return { ...close, 'dialog.accept': () => finish(() => dialog.run(dialog.field.value.trim())) }
  if (dialog.kind === 'picker') {
    return {
      ...close,
      ...dialog.list.commands,
      'dialog.accept': () => finish(() => dialog.run(dialog.list.selected?.key ?? '')),
    }
  }
  const { commands } = dialog.scroll
  const scrollCommands: Commands = {
    ...close,
    ...commands,
    'list.up': commands['page.lineUp'],
    'list.down': commands['page.lineDown'],
  }
  if (dialog.kind === 'viewer') return scrollCommands
  return {
    ...scrollCommands,
    'dialog.accept': !dialog.needsYes && (() => finish(dialog.run)),
    'dialog.yes': key => key.isIsolated && finish(dialog.run),
    ...dialog.extraCommands,
  }
}
