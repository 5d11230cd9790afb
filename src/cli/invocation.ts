import { UserFacingError } from '../base/user-facing-error.ts'
import type { HomeSelection } from '../client/home-registry.ts'
import type { OPTIONS, OptionName } from './option-table.ts'

/** Invalid command-line usage. The exit code is 2. */
export class UsageError extends UserFacingError {}

export type CliOptions = {
  [K in OptionName]?: (typeof OPTIONS)[K] extends { multiple: true }
    ? string[]
    : (typeof OPTIONS)[K] extends { value: string }
      ? string
      : boolean
}

export interface Invocation<Name extends string = string> extends HomeSelection {
  command: Name
  /** Empty when there is none. */
  operand: string
  options: CliOptions
}

/** Returns the exit status. */
export type CommandHandler = (invocation: Invocation) => Promise<number>
