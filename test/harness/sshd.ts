import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { waitUntil } from './wait.ts'

const SSHD = '/usr/sbin/sshd'
export const HAS_SSHD = existsSync(SSHD)

async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  server.close()
  return port
}

/**
 * Starts a real sshd on loopback for `remote`'s home, and puts an `ssh` on `local`'s PATH with the host alias `box`.
 * `stranger` is the same server with an unknown host key, and `locked` needs a passphrase.
 */
export async function connectOverSsh(local, remote) {
  const directory = mkdtempSync(join(remote.stage.root, 'ssh-'))
  const writeFile = (name, text, mode = 0o600) => (
    writeFileSync(join(directory, name), text, { mode }),
    join(directory, name)
  )
  const generateKey = (name, passphrase = '') => (
    execFileSync('ssh-keygen', ['-q', '-a', '1', '-t', 'ed25519', '-N', passphrase, '-f', join(directory, name)]),
    readFileSync(join(directory, `${name}.pub`), 'utf8')
  )
  for (const name of ['local-bin', 'remote-bin']) mkdirSync(join(directory, name), { recursive: true })
  const port = await findFreePort()

  writeFile(
    'remote-bin/dsh-guard-tui',
    `#!/bin/sh\nprintf 'Last login: today\\n{"protocol":7}\\nno line end'\necho $$ > ${directory}/relay.pid\nexec "${process.execPath}" ${remote.bin} "$@"\n`,
    0o700,
  )
  const realSsh = execFileSync('sh', ['-c', 'command -v ssh'], { encoding: 'utf8' }).trim()
  writeFile(
    'local-bin/ssh',
    `#!/bin/sh\necho $$ > ${directory}/ssh.pid\nexec ${realSsh} -F ${directory}/config "$@"\n`,
    0o700,
  )
  writeFile('known_hosts', `box ${generateKey('host')}`)
  writeFile(
    'config',
    `Host stranger\n HostKeyAlias stranger\nHost locked\n IdentityFile ${directory}/locked\nHost * !locked\n IdentityFile ${directory}/client
Host *\n HostName 127.0.0.1\n Port ${port}\n HostKeyAlias box\n UserKnownHostsFile ${directory}/known_hosts\n IdentitiesOnly yes\n IdentityAgent none\n`,
  )
  const config = writeFile(
    'sshd_config',
    `ListenAddress 127.0.0.1:${port}
HostKey ${directory}/host
AuthorizedKeysFile ${writeFile('authorized_keys', generateKey('client') + generateKey('locked', 'open sesame'))}
Banner ${writeFile('banner', 'Authorised use only.\n')}
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
SetEnv HOME=${remote.stage.root} DSH_HOME=${remote.stage.home} PATH=${directory}/remote-bin:/usr/bin:/bin
`,
  )
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true })
  const server = spawn(SSHD, ['-D', '-e', '-f', config])
  let log = ''
  server.stderr.on('data', text => (log += text))
  remote.keep({ stop: () => server.kill() })
  await waitUntil(
    () => log.includes('Server listening'),
    () => log,
  )

  local.env.PATH = `${directory}/local-bin:${local.env.PATH}`
  const readPid = name => Number(readFileSync(join(directory, `${name}.pid`), 'utf8'))
  return {
    config: `${directory}/config`,
    ssh: `${directory}/local-bin/ssh`,
    sshPid: () => readPid('ssh'),
    relayPid: () => readPid('relay'),
  }
}
