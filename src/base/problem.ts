import { UserFacingError } from './user-facing-error.ts'
import { translateMessage, t, type Message } from './translate.ts'

export type Path = readonly (string | number)[]

/** An error or warning in a file. */
export interface Problem extends Message {
  line?: number
  /** The name that was probably meant. */
  suggestion?: string
}

export function describeProblem(problem: Problem, file?: string): string {
  const suggestionText =
    problem.suggestion === undefined ? '' : ` ${t('policy.didYouMean', { name: problem.suggestion })}`
  const text = translateMessage(problem) + suggestionText
  if (file !== undefined) return `${file}${problem.line === undefined ? '' : `:${problem.line}`}: ${text}`
  return problem.line === undefined ? text : t('policy.atLine', { line: problem.line, text })
}

export const createProblemError = (problem: Problem, file?: string): UserFacingError =>
  new UserFacingError('error.other', { cause: describeProblem(problem, file) })

export const serializeProblem = (problem: Problem) => ({
  code: problem.key,
  line: problem.line,
  name: problem.params?.name,
  suggestion: problem.suggestion,
  message: describeProblem({ ...problem, line: undefined }),
})
