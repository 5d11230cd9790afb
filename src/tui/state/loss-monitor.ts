import { t } from '../../base/translate.ts'
import type { HomeRegistry } from '../../client/home-registry.ts'
import type { HomeState } from '../../client/home-state.ts'
import type { WorkLoss } from '../../ipc/host-protocol.ts'

const MAX_NAMED_FILES = 3

export interface HomeLoss {
  home: HomeState
  loss: WorkLoss
}

export function describeLostFiles({ paths, pathCount }: WorkLoss): string {
  const names = paths.slice(0, MAX_NAMED_FILES).join(', ')
  const otherCount = pathCount - MAX_NAMED_FILES
  const files = otherCount > 0 ? t('unit.andMore', { list: names, count: otherCount }) : names
  return t('changesScreen.loss', { files })
}

/** Collects the losses that hosts report until the user has seen them, also after their host has exited. */
export class LossMonitor {
  private readonly homes: HomeRegistry
  private readonly listeners: ((message: string) => void)[] = []
  /** A host repeats its recent losses in every status. */
  private readonly knownKeys = new Set<string>()
  private unseenLosses: HomeLoss[] = []

  constructor(homes: HomeRegistry) {
    this.homes = homes
    homes.subscribe((home, update) => {
      if (update.type !== 'host' || update.host.link !== 'up') return
      for (const loss of update.host.status.losses ?? []) this.addLoss(home, loss)
    })
  }

  /** Latest first. */
  get unseen(): HomeLoss[] {
    return this.unseenLosses.filter(({ home }) => this.homes.all.includes(home))
  }

  onLoss(listener: (message: string) => void): void {
    this.listeners.push(listener)
  }

  markSeen(isSeen: (entry: HomeLoss) => boolean): void {
    this.unseenLosses = this.unseenLosses.filter(entry => !isSeen(entry))
  }

  private addLoss(home: HomeState, loss: WorkLoss): void {
    const key = `${home.id} ${loss.checkpoint}`
    if (this.knownKeys.has(key)) return
    this.knownKeys.add(key)
    this.unseenLosses = [{ home, loss }, ...this.unseenLosses].sort((a, b) => b.loss.createdAt - a.loss.createdAt)
    for (const listener of this.listeners) listener(describeLostFiles(loss))
  }
}
