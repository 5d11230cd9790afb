import { t } from '../../base/translate.ts'
import type { HomeState } from '../../client/home-state.ts'
import { describeProjectAllowRules } from '../../formatters/rules.ts'
import { createConfirmDialog } from '../state/dialog.ts'
import type { SharedState } from '../state/shared-state.ts'
import { BLANK } from '../text/document.ts'
import { createSpan } from '../text/line.ts'

/** Shows what a project file allows, and on `y` trusts it as it was shown. */
export async function confirmTrustProject(
  shared: SharedState,
  home: HomeState,
  path: string,
  onTrusted: () => unknown,
): Promise<void> {
  const directory = path.replace(/\.dsh[\\/][^\\/]+$/, '')
  const { file, text: shown } = await home.client.call('projectFile', { folder: directory })
  const rules = describeProjectAllowRules(shown, file).map(text => ({
    text,
    prefix: [createSpan('✓ ', 'good')],
    code: true,
  }))
  const blocks = [{ text: t('trust.about', { file: home.abbreviatePath(file) }) }, BLANK, ...rules]
  shared.dialog = createConfirmDialog(t('key.queue.trust'), blocks, async () => {
    await home.client.call('trust', { folder: directory, shown })
    await onTrusted()
  })
}
