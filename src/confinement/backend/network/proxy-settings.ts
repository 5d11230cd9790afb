// Configures programs to use the proxy.
import { readFileSync } from 'node:fs'
import type { NetworkTarget } from '../../../base/addresses.ts'
import { ignoreMissingFile } from '../../../base/user-facing-error.ts'
import type { ProcessRestrictions } from '../restrictions.ts'

/** Through these sockets, a process without network access could still send DNS queries. */
export const RESOLVER_SOCKETS = ['/run/systemd/resolve/io.systemd.Resolve', '/run/nscd/socket']

export function buildProxyVariables({ host, port }: NetworkTarget): [name: string, value: string][] {
  const url = `http://${host}:${port}`
  const values = {
    http_proxy: url,
    https_proxy: url,
    all_proxy: url,
    no_proxy: 'localhost,127.0.0.1,0.0.0.0,::1,[::1]',
  }
  return [
    ...Object.entries(values).flatMap(([name, value]): [string, string][] => [
      [name, value],
      [name.toUpperCase(), value],
    ]),
    ['NODE_USE_ENV_PROXY', '1'],
  ]
}

/** A bash script that tunnels stdin and stdout to host `$0`, port `$1` through the proxy, or prints the error. */
export const TUNNEL_SCRIPT = [
  'p=${https_proxy#*//} h=$0',
  '[[ $h == *:* ]] && h=[$h]',
  'exec 3<>/dev/tcp/${p/://}',
  'printf "CONNECT %s HTTP/1.1\\r\\n\\r\\n" "$h:$1" >&3',
  'read -r _ status _ <&3',
  'while read -r line <&3 && [[ ${#line} -gt 1 ]]; do :; done',
  '[[ $status == 200 ]] || exec cat <&3 >&2',
  'cat <&0 >&3 & exec cat <&3',
].join('; ')

const SSH_CONFIG_PATH = '/etc/ssh/ssh_config'

/** ssh ignores proxy variables and uses the first matching setting, so appending preserves a user's jump host. */
export function buildSshConfigOverride(): ProcessRestrictions['replacedFiles'] {
  const text = ignoreMissingFile(() => readFileSync(SSH_CONFIG_PATH, 'utf8'))
  const command = `bash -c '${TUNNEL_SCRIPT.replaceAll('%', '%%')}' %h %p`
  return text === undefined
    ? []
    : [{ path: SSH_CONFIG_PATH, text: `${text}\nHost * !localhost !127.0.0.1\n  ProxyCommand ${command}\n` }]
}
