import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { hasSecret, maskAndTruncate, maskSecrets, maskSecretsDeep } from '../../src/base/secrets.ts'

const TEMPLATES = [
  'curl -H "Authorization: Bearer @" x',
  "curl -H 'authorization: token @'",
  'curl -H "X-Api-Key: @"',
  'curl -u me:@ x',
  'git clone https://me:@@example.com/a',
  'git clone https://@@example.com/a',
  'psql postgres://me:@@db/a',
  'curl "x?access_token=@&a=b"',
  'API_KEY=@ make',
  "export DB_PASSWORD='@ and more'",
  'tool --token @',
  'tool --client-secret=@',
  'mysql -u root -p@ db',
  'docker login -u me -p @ example.com',
  'redis-cli -h db -a @ ping',
  'mysql -p@ db',
  'aws configure set aws_secret_access_key @',
  'const apiKey = "@"',
  `curl -d '{"password": "@"}'`,
  JSON.stringify({ command: 'curl -d \'{"password":"@"}\'' }),
]

test('a labelled secret is masked, and masking is idempotent', async () => {
  await fc.assert(
    fc.property(fc.constantFrom(...TEMPLATES), fc.stringMatching(/^Z[\w.+-]{5,30}$/), (template, secret) => {
      const masked = maskSecrets(template.replace('@', secret))
      expect(masked).toBe(template.replace(/@(?: and more)?/, 'REDACTED'))
      expect(maskSecrets(masked)).toBe(masked)
    }),
  )
})

test('a secret is detected by its format or its object key', () => {
  const tokens = [
    'ghp_' + 'a1'.repeat(18),
    'sk-' + '0f'.repeat(16),
    'AKIA' + 'A1'.repeat(8),
    'aB3dE6gH9jK2mN5pQ8sT1vW4yZ',
  ]
  expect(tokens.map(secret => maskSecrets(`run ${secret} now`))).toEqual(tokens.map(() => 'run REDACTED now'))
  expect(maskSecretsDeep({ login: { password: 'a b' }, n: [1, 'TOKEN=a'] })).toEqual({
    login: { password: 'REDACTED' },
    n: [1, 'TOKEN=REDACTED'],
  })
})

test('ordinary commands, source code and substitutions are not masked', () => {
  const lines = [
    `git show ${'9d754fb1'.repeat(5)}`,
    'go test -run TestCondenseSession_GeminiMultiCheckpoint2',
    'mkdir -parents a; find . -print; docker run -u 1000:1000 -p8080:80 a',
    'git clone git@example.com:a/b; ssh://git@example.com/a',
    'curl -H "Authorization: Bearer $TOKEN"',
    'TOKEN=$(gh auth token) API_KEY="$(cat key)" make',
    'const token = lexer.next(); token: string',
    'id = AutoField(primary_key=True)',
    'sort --key=2; echo password',
  ]
  expect(lines.filter(hasSecret)).toEqual([])
})

test.each([
  ['aws_secret_access_key = wJal/rXUt+nFEM', 'aws_secret_access_key = REDACTED'],
  ['psql postgres://a:p:ss@h/db', 'psql postgres://a:REDACTED@h/db'],
  ['psql postgres://a:p@ss@h/db', 'psql postgres://a:REDACTED@h/db'],
  [
    'const token = readToken(); mysql -p db; redis-cli -p 6379',
    'const token = readToken(); mysql -p db; redis-cli -p 6379',
  ],
])('%s is logged as %s', (text, expected) => expect(maskSecrets(text)).toBe(expected))

test('a secret is masked wherever a truncation would split it', () => {
  fc.assert(
    fc.property(fc.integer({ min: 150, max: 210 }), offset => {
      expect(maskAndTruncate(`${'x'.repeat(offset)} https://me:QQQQQQQQQQ@example.com`, 200)).not.toContain('Q')
    }),
  )
})
