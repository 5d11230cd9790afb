import { t } from '../base/translate.ts'

const formatYamlComment = (text: string): string => text.replace(/^/gm, '# ')

/** The policy that a new user starts from. It filters nothing. */
export const createStarterPolicy = (escalation: boolean): string =>
  [
    '# yaml-language-server: $schema=./policy.schema.json',
    formatYamlComment(t('starter.intro')),
    '',
    formatYamlComment(t('starter.escalation')),
    `subagentEscalation: ${escalation}`,
    '',
    formatYamlComment(t('starter.lean')),
    '# default: { main: lean, subagents: lean }',
    '',
    formatYamlComment(t('starter.rules')),
    '# deny: ["mcp__github__delete_*"]',
    '# ask: [bash]',
    '',
  ].join('\n')
