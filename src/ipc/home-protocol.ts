import * as v from 'valibot'
import { paletteSchema } from '../policy/palette.ts'
import { ROLES } from '../policy/policy.ts'
import { agentChangeFields } from './agent.ts'
import { auditPageSchema, auditQuerySchema } from './audit-record.ts'
import {
  changedSessionSchema,
  changeSelectionSchema,
  fileDiffSchema,
  sessionChangesSchema,
  sessionKeySchema,
  undoParamsSchema,
  undoResultSchema,
} from './changes.ts'
import { clientSchema, hostMethods, hostStatusSchema, requestEventSchemas } from './host-protocol.ts'
import { idSchema, operationSchema, requestSchema, ruleSchema, verdictSchema } from './request.ts'
import { messageSchema, createOpenEnumSchema } from './rpc.ts'
import { usageCountsSchema } from './usage.ts'

const sourceSchema = v.variant('kind', [
  v.object({ kind: v.literal('missing') }),
  v.object({ kind: v.literal('unreadable'), problem: messageSchema }),
  v.object({ kind: v.literal('text'), text: v.string(), bom: v.boolean() }),
])

const policyFileFields = { source: sourceSchema, lastGood: v.optional(sourceSchema) }

const hostEntrySchema = v.variant('link', [
  v.object({ id: idSchema, link: v.literal('up'), status: hostStatusSchema }),
  v.object({ id: idSchema, link: v.literal('unusable'), problem: messageSchema }),
])
export type HostEntry = v.InferOutput<typeof hostEntrySchema>

const homeInfoSchema = v.object({
  /** The version of the program that serves this home. */
  version: v.string(),
  home: v.string(),
  /** The user's home directory, for abbreviating paths with `~`. */
  userFolder: v.string(),
  policy: v.string(),
  audit: v.string(),
  log: v.string(),
  /** The checkpoint store's directory. A release without checkpoints sends none, and lacks their methods. */
  checkpoints: v.optional(v.string()),
  dshProfiles: v.array(
    v.object({
      name: v.string(),
      /** The installed plugin version. */
      plugin: v.nullable(v.string()),
      /** Whether an entry loads the plugin, from that package or from a patch. */
      mounted: v.boolean(),
      /** Whether DSH refuses to start it without the plugin. */
      isRequired: v.optional(v.boolean()),
      /** Why that entry fails to load. */
      problem: v.optional(messageSchema),
      oldPlugins: v.array(v.string()),
    }),
  ),
  /** The home's own patch file loads the plugin, also in the dsh profiles that are created later. */
  isInstalledInHome: v.optional(v.boolean()),
  /** Why no host can be reached. */
  problem: v.optional(messageSchema),
})
export type HomeInfo = v.InferOutput<typeof homeInfoSchema>

export const homeEventSchema = v.variant('type', [
  v.object({ type: v.literal('info'), info: homeInfoSchema }),
  v.object({ type: v.literal('policy'), ...policyFileFields }),
  v.object({ type: v.literal('host'), host: hostEntrySchema }),
  v.object({ type: v.literal('hostGone'), id: idSchema }),
  v.object({ type: v.literal('asked'), host: idSchema, request: requestSchema }),
  v.object({ type: v.literal('agents'), host: idSchema, ...agentChangeFields }),
  ...requestEventSchemas,
  /** Requests that timed out since a terminal was last attached. */
  v.object({ type: v.literal('missed'), count: v.number() }),
  /** These files have changed. */
  v.object({ type: v.picklist(['palettes', 'audit', 'usage']) }),
  v.object({ type: v.literal('progress'), message: messageSchema }),
])
export type HomeEvent = v.InferOutput<typeof homeEventSchema>

const subscriptionSchema = v.object({
  ...clientSchema.entries,
  /** `files`: the policy alone. `hosts`: the hosts as they are now. `live`: both, and every change. */
  scope: v.picklist(['files', 'hosts', 'live']),
})
export type Subscription = v.InferOutput<typeof subscriptionSchema>

const installParamsSchema = v.object({ dshProfiles: v.array(v.string()), dsh: v.optional(v.string()) })

const installResultSchema = v.object({
  /** The dsh profiles that were changed. */
  changed: v.array(v.string()),
  /** Those of them that existed before, and in which no running host has loaded the change by itself. */
  needRestart: v.array(v.string()),
  /** Why others were not changed. */
  failures: v.array(messageSchema),
})
export type InstallResult = v.InferOutput<typeof installResultSchema>

const dryRunCallSchema = v.object({
  tool: v.string(),
  arguments: v.unknown(),
  /** The user typed the command, so it targets the home's shell tool. */
  typed: v.optional(v.boolean()),
  preset: v.optional(v.string()),
  role: v.optional(v.picklist(ROLES)),
  /** Where a logged call ran, `workdir` included. */
  cwd: v.optional(v.string()),
  workspace: v.optional(v.string()),
})
export type DryRunCall = v.InferOutput<typeof dryRunCallSchema>

const dryRunResultSchema = v.object({
  verdict: verdictSchema,
  cause: v.optional(v.string()),
  /** Why its workspace's project file does not load. */
  problem: v.optional(v.string()),
  parts: v.array(operationSchema),
  /** With `propose`: rules that would cover a call that asks. */
  proposals: v.optional(v.array(v.string())),
  /** With `confine`: the restrictions on the call's processes. */
  confinement: v.optional(
    v.object({
      isReadOnly: v.boolean(),
      /** Absent if the network is not confined. */
      network: v.optional(createOpenEnumSchema(['none', 'listed', 'unrestricted', 'undenied'])),
      closed: v.array(v.object({ path: v.string(), isReadable: v.boolean(), rule: ruleSchema })),
    }),
  ),
})
export type DryRunResult = v.InferOutput<typeof dryRunResultSchema>

const directory = v.optional(v.string())

const projectFileSchema = v.object({
  file: v.string(),
  text: v.string(),
  trusted: v.boolean(),
  awaitsTrust: v.optional(v.boolean()),
})

/** Adds the target `host` to a host method, since two hosts can have the same session open. */
const addHostParam = <E extends v.ObjectEntries, R>(method: { params: { entries: E }; result: R }) => ({
  params: v.object({ ...method.params.entries, host: idSchema }),
  result: method.result,
})

/** The RPC methods of a home, called in-process or through a relay. */
export const homeMethods = {
  /** Returns once the present state has been sent as events. */
  open: { params: subscriptionSchema, result: v.null() },
  readPolicy: { params: v.null(), result: v.object(policyFileFields) },
  /** The versions of the policy that loaded, newest first. */
  policyVersions: { params: v.null(), result: v.array(v.object({ savedAt: v.number(), source: sourceSchema })) },
  /** Writes only if the file and the policy in force are still as `expected`. */
  savePolicy: {
    params: v.object({ expected: v.object({ file: v.string(), inForce: v.string() }), text: v.string() }),
    result: createOpenEnumSchema(['saved', 'conflict']),
  },
  /** With `refresh`, running hosts save theirs first. */
  palettes: {
    params: v.object({ refresh: v.boolean() }),
    result: v.array(paletteSchema),
  },
  audit: { params: auditQuerySchema, result: auditPageSchema },
  /** With `refresh`, running hosts flush their counts first. */
  usage: { params: v.object({ since: v.optional(v.number()), refresh: v.boolean() }), result: usageCountsSchema },
  /** The project files of the working directory and of the live agents. */
  projectFiles: {
    params: v.null(),
    result: v.array(projectFileSchema),
  },
  /** The patch files of each dsh profile, in the order in which DSH applies them. */
  patchFiles: {
    params: v.null(),
    result: v.array(
      v.object({ dshProfile: v.string(), files: v.array(v.object({ path: v.string(), text: v.string() })) }),
    ),
  },
  /** Evaluates `calls` against the text `policy` on that machine's file system, without running them. */
  tryCalls: {
    params: v.object({
      policy: v.string(),
      cwd: v.optional(v.string()),
      calls: v.array(dryRunCallSchema),
      propose: v.optional(v.boolean()),
      /** Also returns each call's `confinement`. */
      confine: v.optional(v.boolean()),
      /** Evaluates as if confinement were available. */
      confined: v.optional(v.boolean()),
    }),
    result: v.array(dryRunResultSchema),
  },
  /** The project file that `trust` would accept. */
  projectFile: { params: v.object({ folder: directory }), result: projectFileSchema },
  /** With `shown`, it fails unless that is still the file's text. */
  trust: {
    params: v.object({ folder: directory, shown: v.optional(v.string()) }),
    result: v.object({ file: v.string(), allow: v.array(v.string()) }),
  },
  revokeTrust: {
    params: v.object({ folder: directory }),
    result: v.object({ file: v.string(), wasTrusted: v.boolean() }),
  },
  /** `damagedPaths` are the files whose saved copy an undo found damaged. */
  checkpointStore: { params: v.null(), result: v.object({ isEmpty: v.boolean(), damagedPaths: v.array(v.string()) }) },
  /** Latest first. `directory` defaults to the working directory on that machine. */
  changedSessions: { params: v.object({ directory }), result: v.array(changedSessionSchema) },
  sessionChanges: { params: sessionKeySchema, result: sessionChangesSchema },
  /** Secret files have no lines, unless `showSecrets` is given. */
  changeDiffs: {
    params: v.object({ ...changeSelectionSchema.entries, showSecrets: v.optional(v.boolean()) }),
    result: v.array(fileDiffSchema),
  },
  /** A long restore sends `progress` events. */
  undo: { params: undoParamsSchema, result: undoResultSchema },
  card: hostMethods.card,
  answer: hostMethods.answer,
  previewGrant: hostMethods.previewGrant,
  previewAlways: hostMethods.previewAlways,
  grant: hostMethods.grant,
  revoke: hostMethods.revoke,
  watchAgents: hostMethods.watchAgents,
  agentDetails: addHostParam(hostMethods.agentDetails),
  controlAgent: addHostParam(hostMethods.controlAgent),
  copyPreset: hostMethods.copyPreset,
  removePreset: hostMethods.removePreset,
  /** Test-starts each dsh profile that has changed since it last loaded the plugin. Returns the failures. */
  verifyStarts: { params: v.null(), result: v.array(messageSchema) },
  install: { params: installParamsSchema, result: installResultSchema },
  uninstall: { params: installParamsSchema, result: installResultSchema },
}
export type HomeMethods = typeof homeMethods
