import { Argument, type Command } from 'commander';
import { type Done, JSON_FLAG } from './options.ts';

export function addSetupCommands(program: Command, done: Done): void {
  program
    .command('init')
    .description('write neuralrelay.yaml, with the checks it finds')
    .option('--template <name>', 'start from a template')
    .option(...JSON_FLAG)
    .action(async (flags) => (await import('../commands/init.ts')).init(flags));
  program
    .command('doctor')
    .description('check the set-up; spend nothing')
    .option(...JSON_FLAG)
    .action(async (flags) => done(await (await import('../commands/doctor.ts')).doctor(flags)));
  program
    .command('clean')
    .description('prune the logs and snapshots of old runs')
    .option('--older-than <age>', 'how old a run must be, such as 7d', '30d')
    .option('--dry-run', 'only show what would go')
    .option(...JSON_FLAG)
    .action(async (flags) => (await import('../commands/clean.ts')).clean(flags));
  program
    .command('gate')
    .description('verify what Claude Code changes, before each turn ends')
    .addArgument(new Argument('[state]', 'turn it on or off for this clone').choices(['on', 'off']))
    .option(...JSON_FLAG)
    .action(async (state, flags) => (await import('../commands/gate.ts')).gate(state, flags));
  program
    .command('plugin')
    .description('the Claude Code plugin')
    .command('install')
    .description('register the plugin with Claude Code')
    .option(...JSON_FLAG)
    .action(async (flags) => (await import('../commands/plugin-install.ts')).pluginInstall(flags));
}
