import { UserFacingError } from '../../../base/user-facing-error.ts'
import { t } from '../../../base/translate.ts'
import { BYTE_SIZE, DURATION } from '../../../base/units.ts'
import {
  BEHAVIORS,
  DEFAULT_SETTINGS,
  LANGUAGE_CHOICES,
  MAX_TIMEOUT_SECONDS,
  type Settings,
} from '../../../policy/schema.ts'
import { createConfirmDialog, createInputDialog, createPickerDialog, type Choice } from '../../state/dialog.ts'
import type { SharedState } from '../../state/shared-state.ts'
import { createSpan } from '../../text/line.ts'

export const SETTING_NAMES = Object.keys(DEFAULT_SETTINGS) as (keyof Settings)[]

const TEXT_FORMATS = {
  checkpointMaxSize: { pattern: BYTE_SIZE, errorKey: 'policy.badSize' },
  checkpointMaxAge: { pattern: DURATION, errorKey: 'policy.badAge' },
} as const

/** Toggles a boolean setting, or prompts for a new value. */
export function changeSetting(shared: SharedState, name: keyof Settings): unknown {
  const current = shared.home.requirePolicy().settings[name]
  const save = (value: string | number | boolean) =>
    shared.save(rules => ({ ...rules, [name]: value }), `${name}: ${value}.`)
  const count = [...shared.home.requests.values()].filter(({ request }) => request.role === 'subagent').length
  // Disabling escalation denies pending subagent requests, which undo cannot restore.
  if (name === 'subagentEscalation' && current && count > 0) {
    return (shared.dialog = createConfirmDialog(
      name,
      [{ text: t('diagnostics.deniesWaiting', { count }), style: 'warn' }],
      () => save(false),
    ))
  }
  if (typeof current === 'boolean') return save(!current)
  if (typeof current === 'number') {
    return (shared.dialog = createInputDialog(name, t(`setting.${name}`), String(current), text => {
      if (!/^\d+$/.test(text) || Number(text) > MAX_TIMEOUT_SECONDS)
        throw new UserFacingError(name === 'pauseAfterRepeats' ? 'policy.badRepeats' : 'policy.badTimeout', {
          value: text,
        })
      return save(Number(text))
    }))
  }
  if (name === 'checkpointMaxSize' || name === 'checkpointMaxAge') {
    const { pattern, errorKey } = TEXT_FORMATS[name]
    return (shared.dialog = createInputDialog(name, t(`setting.${name}`), current, value => {
      if (!pattern.test(value)) throw new UserFacingError(errorKey, { value })
      return save(value)
    }))
  }
  const choices: Choice[] =
    name === 'behavior'
      ? BEHAVIORS.map(key => ({
          key,
          line: () => [createSpan(key)],
          preview: () => [{ text: t(`behavior.${key}`), style: key === 'hide' ? 'warn' : 'plain' }],
        }))
      : LANGUAGE_CHOICES.map(key => ({
          key,
          line: () => [createSpan(key.padEnd(6)), createSpan(t(`language.${key}`), 'dim')],
        }))
  return (shared.dialog = createPickerDialog(name, choices, current, save))
}
