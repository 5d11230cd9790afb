// Programs that control the machine, the user's terminal, DSH or the guard itself.
import { NAME } from '../../../base/package.ts'
import { defineReadOnlyProgram, addReads, ignoreOperands } from '../operands.ts'
import type { Programs } from '../program.ts'

export const SYSTEM_PROGRAMS: Programs = {
  'shutdown, reboot, poweroff, killall, pkill': { risky: { stops: '*' }, examples: { risky: ['pkill node'] } },
  crontab: { risky: { destroys: '-r' } },
  systemctl: {
    network: 'acts',
    sockets: '$XDG_RUNTIME_DIR/systemd/private, /run/systemd/private, /run/dbus/system_bus_socket',
    uses: 'busctl',
    options: '--user --no-pager',
    subcommands: {
      'status, is-active, is-enabled, list-units': defineReadOnlyProgram(ignoreOperands, '-l --full --all --type='),
    },
    examples: { readOnly: ['systemctl --user status a'], changes: ['systemctl restart a'] },
  },
  lsof: defineReadOnlyProgram(ignoreOperands, '-[nPt] -i? -p=', { network: 'fetches' }),

  'secret-tool, notify-send, busctl': { network: 'acts', sockets: '$XDG_RUNTIME_DIR/bus' },

  tmux: {
    sockets: '$TMUX, $TMUX_TMPDIR/tmux-$UID, /tmp/tmux-$UID',
    takesCommands: true,
    affectsGuard: '* send, * send-*, * paste-b*, * pasteb, * pipe-p*, * pipep',
    examples: { changes: ['tmux ls'], guarded: ['tmux -L a send-keys Enter'] },
  },
  screen: { sockets: '$SCREENDIR, /run/screen, ~/.screen', takesCommands: true, affectsGuard: '* stuff, * paste' },
  zellij: { sockets: '$XDG_RUNTIME_DIR/zellij', takesCommands: true, affectsGuard: 'action write*' },
  wezterm: { affectsGuard: 'cli send-text' },
  'kitty, kitten': { affectsGuard: '* send-*' },
  'xdotool, ydotool, wtype': { sockets: '/tmp/.X11-unix, $XDG_RUNTIME_DIR/wayland-*', affectsGuard: '*' },

  dsh: {
    options: '--profile= --patch<',
    subcommands: {},
    affectsGuard: 'plugin remove, plugin add, plugin disable, plugin uninstall, plugin rm',
    credentials: '.credentials.yaml',
  },
  [NAME]: {
    ...defineReadOnlyProgram(ignoreOperands, '--home= --json -h|--help -V|--version'),
    // With no subcommand it opens the TUI, which takes answers from its input.
    behavior: ({ commandOperands, options }) =>
      commandOperands.length === 0 && options.some(({ name }) => /^-[hV]$/.test(name)) && 'read-only',
    subcommands: {
      'status, grants, agents, help': defineReadOnlyProgram(ignoreOperands),
      queue: defineReadOnlyProgram(ignoreOperands, '--count'),
      'stats, suggest': defineReadOnlyProgram(ignoreOperands, '--since='),
      'scan, explain': defineReadOnlyProgram(ignoreOperands, '--preset= --subagent'),
      check: defineReadOnlyProgram(addReads, '--catalog< --strict'),
      import: defineReadOnlyProgram(addReads),
      'allow, deny, edit, restore, install, uninstall, trust, revoke, relay, stop, pause, resume, tui, demo': {},
      // `changes` reads the checkpoint store, which has copies of restricted files.
      'changes, undo': {},
      test: defineReadOnlyProgram(
        ignoreOperands,
        '--tool= --args= --calls< --policy< --cwd= --preset= --subagent --confined',
      ),
      audit: defineReadOnlyProgram(ignoreOperands, '--since= --agent= --outcome=', { revealsSecrets: '*' }),
    },
    affectsGuard: 'changes',
    examples: {
      readOnly: [`${NAME} --home a status --json`, `${NAME} --help`],
      changes: [`npx ${NAME} status`, `git clone example.com/${NAME}`],
      secret: [`${NAME} audit`],
      guarded: [
        NAME,
        `${NAME} tui`,
        `${NAME} suggest --write`,
        `${NAME} status --ssh box`,
        `${NAME} undo --yes`,
        `${NAME} changes`,
        `${NAME} changes --diff`,
        `npx ${NAME} changes --diff`,
        `ssh box ${NAME} undo --yes`,
        `${NAME} $X`,
        `npx ${NAME}@latest allow 1`,
        `node bin/${NAME} allow 1`,
      ],
    },
  },
  'claude, codex': { network: 'acts', credentials: '.credentials.json, ~/.codex/auth.json' },
  gpg: { credentials: '~/.gnupg/**', revealsSecrets: '--export-secret-*' },
}
