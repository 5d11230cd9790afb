import { NAME } from '../base/package.ts'
import type { Invocation } from './invocation.ts'

const quoteArgument = (argument: string): string =>
  /^[\w@:./-]+$/.test(argument) ? argument : `'${argument.replaceAll("'", String.raw`'\''`)}'`

/** A command line for the user to run next, on the same home as this invocation. */
export const formatCommand = ({ options: { home }, ssh }: Invocation, ...args: string[]): string =>
  [NAME, ...args, ...(home ? ['--home', home] : []), ...ssh.flatMap(destination => ['--ssh', destination])]
    .map(quoteArgument)
    .join(' ')
