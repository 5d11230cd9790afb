import { createInterface } from 'node:readline/promises'

export const isInteractive = (): boolean => !!process.stdin.isTTY && !!process.stdout.isTTY

/** Asks a yes-or-no `question`. Ctrl-C and the end of input count as no. */
export async function askConfirmation(question: string): Promise<boolean> {
  const prompt = createInterface({ input: process.stdin, output: process.stdout })
  const answer = await prompt.question(`${question} `).catch(() => '')
  prompt.close()
  return /^y(?:es)?$/i.test(answer.trim())
}
