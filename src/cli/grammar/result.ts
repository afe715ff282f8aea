import type { Command } from 'commander';
import { type Done, ID_OPERAND, JSON_FLAG, repeated } from './options.ts';

export function addResultCommands(program: Command, done: Done): void {
  program
    .command('runs')
    .description("this project's runs, newest first")
    .option('-n, --limit <count>', 'how many to list, or "all"', '20')
    .option(...JSON_FLAG)
    .action(async (flags) => (await import('../commands/runs.ts')).runs(flags));
  program
    .command('status')
    .description('stages, progress, cost, and what to do next')
    .argument(...ID_OPERAND)
    .option('--follow', 'show progress until the run halts')
    .option(...JSON_FLAG)
    .action(async (id, flags) => (await import('../commands/status.ts')).status(id, flags));
  program
    .command('chain')
    .description('what is open, the change and the evidence')
    .argument(...ID_OPERAND)
    .option('--diff', "add the run's change")
    .option('--verbose', 'add the stages, their handoffs and what they read')
    .option('--markdown', 'print Markdown')
    .option(...JSON_FLAG)
    .action(async (id, flags) => (await import('../commands/chain.ts')).chain(id, flags));
  program
    .command('commit')
    .description("commit a run's change, and none of your own")
    .argument(...ID_OPERAND)
    .option('-m, --message <text>', "the commit's message, in place of the run's")
    .option('--dry-run', 'only show the message and the files')
    .option(...JSON_FLAG)
    .action(async (id, flags) => (await import('../commands/commit.ts')).commit(id, flags));
  program
    .command('undo')
    .description("take a run's edits back")
    .argument(...ID_OPERAND)
    .option('--also <path>', 'also take back what is in doubt there; repeatable', repeated)
    .option('--dry-run', 'only show what would change')
    .option('-y, --yes', 'do not ask')
    .option(...JSON_FLAG)
    .action(async (id, flags) => done(await (await import('../commands/undo.ts')).undo(id, flags)));
}
