import { join } from 'node:path'
import { SessionProjects } from '../../src/plugin/session-projects.ts'
import { writeAudit } from '../../src/store/audit-writer.ts'
import { backUpPolicy } from '../../src/store/back-up-policy.ts'
import { compactUsage } from '../../src/store/usage-files.ts'

/** Returns the projects that apply to a new host's session in the directory `app`. */
export function getSessionProjects(paths) {
  const agent = { id: 'a', directories: { workspace: join(paths.home, '../app'), formerWorkspaces: [] } }
  return new SessionProjects(paths, () => {}).getProjectRules(Object.assign(agent, { chain: [agent] }))
}

/** One write for each kind of stored state. Every audit record rotates the log and deletes its oldest file. */
export const WRITERS = {
  audit: (paths, by = 'killed') =>
    writeAudit(paths.audit, { type: 'policy', change: 'saved', by }, 'host', { maxFileBytes: 1, retainedBytes: 1e4 }),
  backups: (paths, text = 'deny: [newer]') => backUpPolicy(paths, text),
  projects: getSessionProjects,
  usage: paths => compactUsage(paths.usage),
}
