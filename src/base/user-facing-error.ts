import { translateMessage, t, type Message, type MessageKey, type Params } from './translate.ts'

/** Its message names the subject, the cause and the next step. */
export class UserFacingError extends Error {
  readonly detail: Message

  constructor(key: MessageKey, params?: Params) {
    super(t(key, params))
    this.detail = { key, params }
  }
}

export function getErrorMessage(error: unknown): Message {
  if (error instanceof UserFacingError) return error.detail
  return { key: 'error.other', params: { cause: error instanceof Error ? error.message : String(error) } }
}

export const describeError = (error: unknown): string => translateMessage(getErrorMessage(error))

export const getErrorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code

/** Returns undefined if `operation` throws ENOENT. */
export function ignoreMissingFile<T>(operation: () => T): T | undefined {
  try {
    return operation()
  } catch (error) {
    if (getErrorCode(error) === 'ENOENT') return undefined
    throw error
  }
}
