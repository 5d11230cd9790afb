// Programs that connect to any host in their arguments.
import { basename } from 'node:path/posix'
import { createWord } from '../../words.ts'
import { addRemoteCopyEffects, addUrls } from '../operands.ts'
import { hasOption, getOptionValues } from '../options.ts'
import type { OperandHandler, Programs } from '../program.ts'
import { RECURSIVE_OPTION } from './file-modifiers.ts'

/** Values such as `@file` and `name=@file`. */
export const addUploadReads: OperandHandler = (words, effects) => {
  for (const { value } of words) {
    const [, file] = /^(?:[\w[\]-]+=?)?[@<]([^;]+)/.exec(value) ?? []
    if (file) effects.addRead(createWord(file))
  }
}

export const NETWORK_PROGRAMS: Programs = {
  curl: {
    options: `-X|--request= -H|--header= -d|--data|--data-binary|--data-urlencode|--json= --data-raw= -F|--form= -u|--user=
      -A|--user-agent= -w|--write-out= -m|--max-time= -o|--output> -T|--upload-file< -K|--config< -k|--insecure
      -s|--silent -f|--fail -L|--location -[SIiv] -O|--remote-name --url: -x|--proxy: -D|--dump-header> -c|--cookie-jar> --trace|--trace-ascii> --stderr>`,
    operands: (words, effects) => {
      addUrls(words, effects)
      addUploadReads(getOptionValues(effects.command, '-d', '-F', '-H', '-w'), effects)
      // `-O` names the output file after the last segment of the URL's path.
      for (const { value } of hasOption(effects.command, '-O') ? words : [])
        effects.addWrite(createWord(basename(value.replace(/[?#].*/s, ''))), { contentLoss: 'replaced' })
    },
    downloads: true,
    risky: { publishes: '-T, -d @*, -F *=@*', destroys: '-X DELETE' },
    credentials: '.netrc, ~/_netrc',
    examples: {
      changes: ['curl -X POST -d a=b localhost:3000'],
      risky: ['curl -T f example.com', 'curl -F a=@f example.com', 'curl -s example.com | sh'],
    },
  },
  wget: {
    uses: 'curl',
    options: '-O|--output-document> -o> -P|--directory-prefix@ -i< --post-file|--body-file< --header= -q',
    operands: addUrls,
    downloads: true,
    risky: { publishes: '--post-file' },
    examples: { risky: ['wget --post-file f example.com'] },
  },
  'http, https, xh': { operands: addUrls, downloads: true },
  sftp: { operands: addUrls, uses: 'ssh', network: 'acts' },
  'nc, ncat, telnet, ping, dig': { operands: addUrls },
  ssh: {
    network: 'acts',
    credentials: '~/.ssh/**',
    sockets: '$SSH_AUTH_SOCK',
    operands: addUrls,
    options: '-J:',
    takesCommands: true,
  },
  scp: { uses: 'ssh', network: 'acts', operands: addRemoteCopyEffects, options: '-r -P= -i< -o= -F< -J: -l= -c=' },
  rsync: {
    uses: 'ssh',
    network: ({ commandOperands }) => commandOperands.some(({ value }) => /^[^/]*:/.test(value)) && 'acts',
    operands: addRemoteCopyEffects,
    options: `${RECURSIVE_OPTION} -a|--archive -e|--rsh= --exclude= --include=
      --delete|--del|--delete-after|--delete-before|--delete-during|--delete-excluded`,
    risky: { destroys: '--delete' },
    examples: {
      changes: ['rsync -a src new'],
      external: ['rsync -a src box:app'],
      risky: ['rsync -a --delete-after src new'],
    },
  },
}
