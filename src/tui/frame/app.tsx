import { useApp, useWindowSize } from 'ink'
import { useLayoutEffect, useSyncExternalStore, type ReactElement } from 'react'
import type { Size } from '../parts/lines.tsx'

export type SuspendTerminal = ReturnType<typeof useApp>['suspendTerminal']

/** The UI state. It lives outside React, and provides one element per frame. */
export interface AppStore {
  subscribe(listener: () => void): () => void
  getSnapshot(): ReactElement | null
  resize(size: Size): void
  /** Called after the latest snapshot has been rendered. */
  onRendered(): void
}

interface AppProps {
  store: AppStore
  /** Receives Ink's `suspendTerminal`. */
  onReady?(suspendTerminal: SuspendTerminal): void
}

export function App({ store, onReady }: AppProps) {
  const frame = useSyncExternalStore(store.subscribe, store.getSnapshot)
  const { columns, rows } = useWindowSize()
  const { suspendTerminal } = useApp()
  useLayoutEffect(() => store.resize({ width: columns, height: rows }), [store, columns, rows])
  useLayoutEffect(() => onReady?.(suspendTerminal), [onReady, suspendTerminal])
  useLayoutEffect(() => store.onRendered())
  return frame
}
