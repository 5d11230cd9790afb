import { t, translateMessage } from '../../../base/translate.ts'
import type { AgentTreeNode } from '../../../client/agent-tree.ts'
import type { HomeUpdate } from '../../../client/home-client.ts'
import type { HomeState } from '../../../client/home-state.ts'
import { findWorkingAgents, pauseAgents, undoWhenIdle } from '../../../client/working-agents.ts'
import { describeUndoResult, isForceable } from '../../../formatters/changes.ts'
import type { UndoParams, UndoResult } from '../../../ipc/changes.ts'
import type { Key } from '../../input/key-reader.ts'
import { createConfirmDialog, createViewerDialog } from '../../state/dialog.ts'
import { getScreenKey } from '../../state/screen.ts'
import type { SharedState } from '../../state/shared-state.ts'
import { AnswerGate } from '../queue/answer-gate.ts'
import { buildPlanBlocks, buildResultBlocks } from './undo-blocks.ts'

export interface UndoRequest {
  home: HomeState
  params: UndoParams
  title: string
  /** The agents that an earlier attempt paused. */
  pausedAgents?: readonly AgentTreeNode[]
}

interface ScreenCallbacks {
  /** Whether the Changes screen is selected and receives keys, or a dialog over it does. */
  isInView(): boolean
  onRestored(): void
}

/** Plans an undo, asks for confirmation, pauses the workspace's agents and restores. It runs one undo at a time. */
export class UndoController {
  private readonly shared: SharedState
  private readonly screen: ScreenCallbacks
  private readonly gate = new AnswerGate()
  private progress: { home: HomeState; text: string } | undefined

  constructor(shared: SharedState, screen: ScreenCallbacks) {
    this.shared = shared
    this.screen = screen
  }

  /** Undefined unless a plan or a restore is in progress. */
  get status(): string | undefined {
    return this.progress?.text
  }

  notify(home: HomeState, update: HomeUpdate): void {
    if (update.type === 'progress' && home === this.progress?.home)
      this.progress.text = translateMessage(update.message)
  }

  async showPlan(request: UndoRequest): Promise<void> {
    const { home, params } = request
    const plan = await this.runWithStatus(home, t('undoDialog.planning'), () => home.client.call('undo', params))
    await this.confirmPlan(request, plan)
  }

  private async confirmPlan(request: UndoRequest, plan: UndoResult): Promise<void> {
    const { shared, gate } = this
    const { home, params } = request
    const hasFiles = plan.files.length > 0
    const workingAgents = hasFiles ? await findWorkingAgents(home, params) : []
    // The dialog must not capture keys that are meant for another screen.
    if (!this.screen.isInView() || shared.dialog || shared.home !== home)
      return shared.showNotice(t('undoDialog.cancelled'), 'warn')
    if (!hasFiles && plan.skipped.length === 0) return shared.showNotice(t('undo.nothing'))

    const dialog = createConfirmDialog(request.title, buildPlanBlocks(plan, workingAgents, !!params.force), () => {})
    const confirm = async (key: Key) => {
      const rejectionReason = await gate.getRejectionReason(key, dialog)
      if (shared.dialog !== dialog) return
      if (rejectionReason) return shared.showNotice(t(`hint.${rejectionReason}`), 'warn')
      shared.dialog = undefined
      await this.restore(request, plan, workingAgents)
    }
    const showForcedPlan = () => {
      shared.dialog = undefined
      return this.showPlan({ ...request, params: { ...params, force: true } })
    }
    dialog.extraCommands = {
      'dialog.yes': hasFiles && confirm,
      'dialog.force': !params.force && plan.skipped.some(({ cause }) => isForceable(cause)) && showForcedPlan,
    }
    shared.dialog = dialog
    gate.setVisibleCard(dialog)
  }

  private async restore(request: UndoRequest, plan: UndoResult, shownAgents: readonly AgentTreeNode[]): Promise<void> {
    const { home, params } = request
    const pausedAgents = [...(request.pausedAgents ?? [])]
    const result = await this.runWithStatus(home, t('undoDialog.restoring'), async (): Promise<UndoResult> => {
      const workingAgents = await findWorkingAgents(home, params)
      // The user has agreed to pause only the agents that the dialog named.
      if (workingAgents.some(({ agent }) => !shownAgents.some(shown => shown.agent.id === agent.id)))
        return { ...plan, outcome: 'changed' }
      await pauseAgents(workingAgents)
      pausedAgents.push(...workingAgents)
      return undoWhenIdle(home, { ...params, fingerprint: plan.fingerprint }, pausedAgents)
    }).finally(this.screen.onRestored)
    if (result.outcome === 'changed') return this.confirmPlan({ ...request, pausedAgents }, result)

    const { shared } = this
    const hasNewProblems = result.failed.length > 0 || result.skipped.length > plan.skipped.length
    const resumeHint = pausedAgents.length > 0 ? ` ${t('undoDialog.paused', { key: getScreenKey('agents') })}` : ''
    shared.showNotice(
      describeUndoResult(result) + resumeHint,
      result.outcome === 'done' && !hasNewProblems ? 'good' : 'bad',
    )
    if (result.outcome === 'done' && hasNewProblems && this.screen.isInView())
      shared.dialog ??= createViewerDialog(request.title, buildResultBlocks(result))
  }

  private async runWithStatus<T>(home: HomeState, text: string, action: () => Promise<T>): Promise<T> {
    this.progress = { home, text }
    this.shared.requestRedraw()
    try {
      return await action()
    } finally {
      this.progress = undefined
    }
  }
}
