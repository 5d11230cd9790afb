import type { Commands } from '../input/commands.ts'
import type { ScrollProps, Viewport } from '../parts/scroll-pane.tsx'

const WHEEL_ROWS = 3

/** How far a long text is scrolled, and how much of it has been on screen. */
export class ScrollState {
  /** The rows below the window, as last shown. */
  below = 0
  /** Whether the end of its essential part has been on screen. */
  hasShownEnd = false
  private top = 0
  private height = 1

  get hasOverflow(): boolean {
    return this.top + this.below > 0
  }

  get props(): ScrollProps {
    return { top: this.top, onShown: this.handleShown }
  }

  get commands(): Commands {
    const createScrollCommand = (rows: number) => () => {
      const step = Math.max(-this.top, Math.min(this.below, rows))
      this.top += step
      this.below -= step
    }
    return {
      'page.lineUp': createScrollCommand(-1),
      'page.lineDown': createScrollCommand(1),
      'page.wheel': key => createScrollCommand(key.name === 'wheelup' ? -WHEEL_ROWS : WHEEL_ROWS)(),
      'page.up': createScrollCommand(-this.height),
      'page.down': createScrollCommand(this.height),
      'page.first': createScrollCommand(-Infinity),
      'page.last': createScrollCommand(Infinity),
    }
  }

  scrollToTop(): void {
    this.top = 0
  }

  private readonly handleShown = ({ top, height, below, reachesEnd }: Viewport): void => {
    Object.assign(this, { top, height, below })
    this.hasShownEnd ||= reachesEnd
  }
}
