import { listDamagedPaths } from '../../checkpoints/damage-reports.ts'
import { listStores } from '../../checkpoints/history.ts'

export async function inspectCheckpointStore(storeRoot: string) {
  const stores = await listStores(storeRoot)
  return { isEmpty: stores.length === 0, damagedPaths: stores.flatMap(listDamagedPaths) }
}
