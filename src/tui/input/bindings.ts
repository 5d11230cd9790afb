export interface KeyBinding {
  keys: readonly string[]
  /** Whether the footer shows it, room permitting. */
  footer?: boolean
}

const createFooterBinding = (...keys: string[]): KeyBinding => ({ keys, footer: true })
const createHelpBinding = (...keys: string[]): KeyBinding => ({ keys })

/**
 * Every key. The dispatcher, the footer, `?` and the docs all read this table. A command is named `CONTEXT.VERB`,
 * and its label is `key.CONTEXT.VERB` in `locale/`.
 */
export const BINDINGS = {
  'queue.allow': createFooterBinding('enter'),
  'queue.deny': createFooterBinding('escape'),
  'queue.trust': createFooterBinding('t'),
  'queue.grant': createFooterBinding('s'),
  'queue.denyMarked': createFooterBinding('X'),
  'queue.note': createFooterBinding('n'),
  'queue.details': createFooterBinding('i'),
  'queue.full': createFooterBinding('f'),
  'queue.mark': createFooterBinding('m'),
  'queue.answered': createFooterBinding('o'),
  'queue.raw': createFooterBinding('a'),
  'queue.denyAgent': createFooterBinding('D'),
  'queue.pause': createFooterBinding('P'),
  'queue.stop': createFooterBinding('S'),
  'queue.escalate': createFooterBinding('e'),
  'queue.start': createFooterBinding('c'),

  'presets.bind': createFooterBinding('enter'),
  'presets.role': createFooterBinding('left', 'right', 'r'),
  'presets.bindDefault': createFooterBinding('a'),
  'presets.clear': createFooterBinding('x'),
  'presets.copy': createFooterBinding('c'),
  'presets.delete': createFooterBinding('d'),

  'profiles.edit': createFooterBinding('enter'),
  'profiles.new': createFooterBinding('n'),
  'profiles.copy': createFooterBinding('c'),
  'profiles.rename': createFooterBinding('r'),
  'profiles.delete': createFooterBinding('d'),
  'profiles.suggest': createFooterBinding('S'),

  'editor.cycle': createFooterBinding('space'),
  'editor.save': createFooterBinding('s', 'enter'),
  'editor.ask': createFooterBinding('a'),
  'editor.close': createFooterBinding('escape'),
  'editor.pattern': createFooterBinding('+'),
  'editor.remove': createFooterBinding('x'),
  'editor.mode': createFooterBinding('m'),
  'editor.preset': createFooterBinding('p'),

  'tools.details': createFooterBinding('enter'),
  'tools.preset': createFooterBinding('p'),
  'tools.role': createFooterBinding('r'),
  'tools.sort': createFooterBinding('s'),
  'tools.forget': createFooterBinding('x'),
  'tools.scan': createFooterBinding('S'),

  'audit.details': createFooterBinding('enter'),

  'diagnostics.change': createFooterBinding('enter'),

  'agents.open': createFooterBinding('enter'),
  'agents.pause': createFooterBinding('p', 'P'),
  'agents.resume': createFooterBinding('r'),
  'agents.stop': createFooterBinding('s', 'S'),

  'rules.start': createFooterBinding('c'),
  'rules.new': createFooterBinding('n'),
  'rules.change': createFooterBinding('enter'),
  'rules.remove': createFooterBinding('x'),
  'rules.test': createFooterBinding('t'),
  'rules.suggest': createFooterBinding('S'),

  'changes.restore': createFooterBinding('u'),
  'changes.rewind': createFooterBinding('U'),
  'changes.reveal': createFooterBinding('v'),
  'changes.diff': createFooterBinding('enter'),
  'changes.close': createFooterBinding('escape'),
  'changes.fold': createFooterBinding('left', 'right'),

  'dialog.accept': createFooterBinding('enter'),
  'dialog.yes': createFooterBinding('y'),
  'dialog.force': createFooterBinding('f'),
  'dialog.wider': createFooterBinding('s'),
  'dialog.pick': createHelpBinding('1', '2', '3', '4'),
  'dialog.scope': createFooterBinding('tab'),
  'dialog.for': createHelpBinding('h', 'a', 'p', 'A'),
  'dialog.edit': createFooterBinding('e'),
  'dialog.close': createFooterBinding('escape'),
  'dialog.no': createHelpBinding('n', 'q'),

  'list.up': createHelpBinding('up', 'k'),
  'list.down': createHelpBinding('down', 'j'),
  'page.down': createHelpBinding('pagedown', 'ctrl+f', 'space'),
  'page.up': createHelpBinding('pageup', 'ctrl+b', 'b'),
  'page.first': createHelpBinding('home', 'g'),
  'page.last': createHelpBinding('end', 'G'),
  'page.lineDown': createHelpBinding('J', 'ctrl+e'),
  'page.lineUp': createHelpBinding('K', 'ctrl+y'),
  'page.wheel': createHelpBinding('wheelup', 'wheeldown'),

  'app.screen': createHelpBinding('1', '2', '3', '4', '5', '6', '7', '8', '9'),
  'app.next': createHelpBinding('tab'),
  'app.previous': createHelpBinding('shift+tab'),
  'app.filter': createFooterBinding('/'),
  'app.unfilter': createFooterBinding('escape'),
  'app.undo': createFooterBinding('u'),
  'app.home': createFooterBinding('H'),
  'app.restore': createFooterBinding('R'),
  'app.login': createFooterBinding('L'),
  'app.help': createFooterBinding('?'),
  'app.suspend': createHelpBinding('ctrl+z'),
  'app.quit': createHelpBinding('q', 'ctrl+c'),
} as const satisfies Record<string, KeyBinding>

export type CommandId = keyof typeof BINDINGS

export const COMMAND_IDS = Object.keys(BINDINGS) as CommandId[]

type ContextOf<Id> = Id extends `${infer Context}.${string}` ? Context : never
export const getCommandContext = (id: CommandId) => id.split('.')[0] as ContextOf<CommandId>

const RUSSIAN = 'йцукенгшщзфывапролдячсмитьЙЦУКЕНГШЩЗФЫВАПРОЛДЯЧСМИТЬ.,'
const LATIN = 'qwertyuiopasdfghjklzxcvbnmQWERTYUIOPASDFGHJKLZXCVBNM/?'

/** Maps a Russian-layout key to the same physical key on a US layout. */
export const toLatinKey = (name: string): string => (name.length === 1 && LATIN[RUSSIAN.indexOf(name)]) || name

const KEY_LABELS: Record<string, string> = {
  escape: 'Esc',
  up: '↑',
  down: '↓',
  left: '←',
  right: '→',
  pageup: 'PgUp',
  pagedown: 'PgDn',
  wheelup: '⇡',
  wheeldown: '⇣',
}

export const formatKey = (key: string): string =>
  KEY_LABELS[key] ?? (key.length === 1 ? key : key.replace(/\b\w/g, letter => letter.toUpperCase()))

export const formatCommandKeys = (id: CommandId): string =>
  id === 'app.screen' ? '1–9' : BINDINGS[id].keys.map(formatKey).join(' ')
