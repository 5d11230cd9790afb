import { setTimeout as sleep } from 'node:timers/promises'
import type { ReactElement } from 'react'
import { describeProblem } from '../../base/problem.ts'
import { t } from '../../base/translate.ts'
import type { HomeState } from '../../client/home-state.ts'
import type { HomeRegistry } from '../../client/home-registry.ts'
import type { AppStore } from '../frame/app.tsx'
import { composeFrame, composeTooSmall } from '../frame/compose.tsx'
import { findCommandForKey, type Commands } from '../input/commands.ts'
import { buildHelpBlocks } from '../input/help.ts'
import type { Key } from '../input/key-reader.ts'
import type { Size } from '../parts/lines.tsx'
import { AgentsScreen } from '../screens/agents/agents-screen.tsx'
import { AuditScreen } from '../screens/audit/audit-screen.tsx'
import { ChangesScreen } from '../screens/changes/changes-screen.tsx'
import { DiagnosticsScreen } from '../screens/diagnostics/diagnostics-screen.tsx'
import { PresetsScreen } from '../screens/presets/presets-screen.tsx'
import { ProfilesScreen } from '../screens/profiles/profiles-screen.tsx'
import { QueueScreen } from '../screens/queue/queue-screen.tsx'
import { RulesScreen } from '../screens/rules/rules-screen.tsx'
import { ToolsScreen } from '../screens/tools/tools-screen.tsx'
import { BLANK, type Block } from '../text/document.ts'
import { createConfirmDialog, getDialogCommands, createViewerDialog, type Dialog } from './dialog.ts'
import { SCREEN_KEYS, SCREEN_NAMES, type Screen, type ScreenName } from './screen.ts'
import { SharedState } from './shared-state.ts'
import { TextField } from './text-field.ts'

/** Below this size, a card is too small to be answered safely. */
const MIN_SIZE: Size = { width: 30, height: 10 }

/** What the app needs from the terminal that it runs in. */
export interface TerminalControl {
  quit(): void
  suspend(): void
  /** Whether the terminal reports the mouse wheel, rather than send arrow keys for it. */
  setWheelReporting(enabled: boolean): void
  /** Releases the terminal to ssh for an interactive login. */
  logIn(homes: HomeState[]): Promise<void>
}

/** The whole UI's state, and the one place where keys are dispatched. */
export class AppState implements AppStore {
  readonly shared: SharedState
  name: ScreenName = 'queue'
  size: Size
  /** The filter, while it is being typed. */
  filterField: TextField | undefined
  private readonly screens: Record<ScreenName, Screen>
  private readonly terminal: TerminalControl
  private readonly listeners = new Set<() => void>()
  private isRedrawQueued = false
  private frame: ReactElement | null = null
  /** Another program has the terminal. */
  private isSuspended = false
  /** The dialogs that were accepted, and wait for a home's reply. */
  private readonly sendingDialogs = new Set<Dialog | undefined>()
  private tickTimer: NodeJS.Timeout | undefined

  constructor(homes: HomeRegistry, focus: string | null, size: Size, terminal: TerminalControl) {
    const shared = (this.shared = new SharedState(homes, focus, () => this.scheduleRedraw()))
    this.size = size
    this.terminal = terminal
    this.screens = {
      queue: new QueueScreen(shared),
      presets: new PresetsScreen(shared),
      profiles: new ProfilesScreen(shared),
      tools: new ToolsScreen(shared),
      audit: new AuditScreen(shared),
      diagnostics: new DiagnosticsScreen(shared),
      agents: new AgentsScreen(shared),
      rules: new RulesScreen(shared),
      changes: new ChangesScreen(shared),
    }
    homes.subscribe((home, update) => {
      for (const screen of new Set([this.screens.queue, this.screen])) screen.notify?.(home, update)
      this.scheduleRedraw()
    })
  }

  get screen(): Screen {
    return this.screens[this.name]
  }

  get isTooSmall(): boolean {
    return this.size.width < MIN_SIZE.width || this.size.height < MIN_SIZE.height
  }

  get isSending(): boolean {
    return this.sendingDialogs.has(this.shared.dialog)
  }

  get hasUnsaved(): boolean {
    return Object.values(this.screens).some(screen => screen.hasUnsaved)
  }

  /** Replaces a screen that is loading or whose policy is invalid. That screen's commands are disabled. */
  get placeholder(): Block[] | undefined {
    const { effectivePolicy, policyPath } = this.shared.home
    if (!this.screen.showsRules || !effectivePolicy.problems)
      return this.screen.isLoading ? [{ text: t('common.loading'), style: 'dim' }] : undefined
    const problems = effectivePolicy.problems.map((each): Block => ({
      text: describeProblem(each, policyPath),
      style: 'bad',
    }))
    return [{ text: t('banner.mendIt') }, BLANK, ...problems]
  }

  /** The enabled commands. A dialog or filter field captures all keys, so none answers a request. */
  get commands(): Commands {
    const { shared, screen } = this
    if (this.isTooSmall) return { 'app.quit': !this.hasUnsaved && (() => this.quit()) }
    if (shared.dialog) return getDialogCommands(shared.dialog, action => this.finishDialog(action))
    if (this.filterField)
      return { 'dialog.accept': () => (this.filterField = undefined), 'dialog.close': () => this.setFilter(undefined) }
    const { isMultiHome } = screen
    const restorableHomes = (isMultiHome ? shared.homes.all : [shared.home]).filter(home => home.usesLastGood)
    const loginRequiredHomes = shared.homes.all.filter(({ link }) => link.state === 'down' && link.needsLogin)

    return {
      'app.screen': key => this.showScreen(SCREEN_KEYS.indexOf(key.name)),
      'app.next': () => this.showScreen(SCREEN_NAMES.indexOf(this.name) + 1),
      'app.previous': () => this.showScreen(SCREEN_NAMES.indexOf(this.name) - 1),
      'app.filter': () => (this.filterField = new TextField(screen.filter)),
      'app.unfilter': screen.filter !== '' && (() => this.setFilter(undefined)),
      'app.undo': !isMultiHome && shared.canUndo && (() => shared.undo()),
      'app.home': !isMultiHome && shared.homes.all.length > 1 && (() => this.focusNextHome()),
      'app.restore': restorableHomes.length > 0 && (() => shared.restore(restorableHomes)),
      'app.login': loginRequiredHomes.length > 0 && (() => this.terminal.logIn(loginRequiredHomes)),
      'app.help': () =>
        (shared.dialog = createViewerDialog(
          t('help.title', { screen: t(`screen.${this.name}`) }),
          buildHelpBlocks(this.name),
        )),
      'app.quit': () => this.quit(),
      ...(!this.placeholder && screen.commands),
    }
  }

  handleKey(key: Key): void {
    const { shared } = this
    if (key.name === 'ctrl+c') return this.terminal.quit()
    if (key.name === 'ctrl+z') return this.terminal.suspend()
    if (!this.isSending) shared.notice = undefined
    const field = shared.dialog?.kind === 'input' ? shared.dialog.field : this.filterField
    if (field?.handleKey(key)) {
      if (field === this.filterField) this.setFilter(field)
    } else if (key.name === 'paste') shared.showNotice(t('hint.paste'), 'warn')
    else {
      const { commands } = this
      const id = findCommandForKey(commands, key.name)
      const run = id && commands[id]
      if (run) shared.runAction(() => run(key))
    }
    this.redraw()
  }

  resize(size: Size): void {
    if (this.frame && size.width === this.size.width && size.height === this.size.height) return
    this.size = size
    this.redraw()
  }

  /** Renders the first frame, and waits up to `timeoutMs` for a pending request's card, to avoid flicker. */
  async start(timeoutMs: number): Promise<void> {
    this.redraw()
    if (this.shared.homes.pendingCount === 0) return
    const { promise, resolve } = Promise.withResolvers<void>()
    const unsubscribe = this.subscribe(resolve)
    await Promise.race([promise, sleep(timeoutMs)]).finally(unsubscribe)
  }

  onRendered(): void {
    const inView = !this.isSuspended && !this.shared.dialog && !this.filterField && !this.isTooSmall
    for (const screen of Object.values(this.screens)) screen.onVisibility?.(inView && screen === this.screen)
    clearTimeout(this.tickTimer)
    if (inView && this.screen.needsPeriodicRedraw)
      this.tickTimer = setTimeout(() => this.scheduleRedraw(), 1000 - (Date.now() % 1000)).unref()
    this.terminal.setWheelReporting(!!this.screen.needsWheelReporting)
  }

  setSuspended(isSuspended: boolean): void {
    this.isSuspended = isSuspended
    this.onRendered()
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  readonly getSnapshot = (): ReactElement | null => this.frame

  /** Coalesces the events of one event loop turn into one frame. */
  private scheduleRedraw(): void {
    if (this.isRedrawQueued) return
    this.isRedrawQueued = true
    setImmediate(() => this.isRedrawQueued && this.redraw())
  }

  private redraw(): void {
    this.isRedrawQueued = false
    const { screen, size } = this
    if (screen.showsRules) this.shared.loadPalettesAndUsage()
    screen.prepare?.(size)
    this.frame = this.isTooSmall
      ? composeTooSmall(t(this.hasUnsaved ? 'frame.tooSmallUnsaved' : 'frame.tooSmall', { ...MIN_SIZE }), size)
      : composeFrame(this)
    for (const listener of this.listeners) listener()
  }

  private showScreen(index: number): void {
    this.name = SCREEN_NAMES.at(index % SCREEN_NAMES.length) ?? 'queue'
    this.screen.onEnter?.()
  }

  private focusNextHome(): void {
    this.shared.focusNextHome()
    this.screen.onEnter?.()
  }

  private setFilter(field: TextField | undefined): void {
    this.filterField = field
    this.screen.filter = field?.value ?? ''
  }

  private quit(): void {
    const { quit } = this.terminal
    if (!this.hasUnsaved) return quit()
    this.shared.dialog = createConfirmDialog(t('editor.quitTitle'), [{ text: t('editor.discardText') }], quit)
  }

  private async finishDialog(action?: () => unknown): Promise<void> {
    const { shared } = this
    const { dialog } = shared
    // Esc works while a slow home is still answering; a second Enter must not send the same thing again.
    if (action && this.isSending) return
    const result = action?.()
    if (result instanceof Promise) {
      this.sendingDialogs.add(dialog)
      await result.finally(() => this.sendingDialogs.delete(dialog))
    }
    if (shared.dialog === dialog) shared.dialog = undefined
  }
}
