// Undoes the latest session that changed the working directory's workspace. Usage: HOME
import { getHomePaths } from '../../src/base/paths.ts'
import { listChangedSessions } from '../../src/client/local/session-changes.ts'
import { undoChanges } from '../../src/client/local/undo-changes.ts'

const paths = getHomePaths(process.argv[2])
const session = (await listChangedSessions(paths)).find(({ isCurrent }) => isCurrent)
const { fingerprint } = await undoChanges(paths, session)
await undoChanges(paths, { ...session, fingerprint })
