import { Argument, type Command, Option } from 'commander';
import { DEFAULT_LIMIT_USD } from '../../protocol/spending.ts';
import {
  allowOption,
  BASE_FLAG,
  type Done,
  ID_OPERAND,
  JSON_FLAG,
  permissionsOption,
  repeated,
  runnerOption,
} from './options.ts';

export function addResultCommands(program: Command, done: Done): void {
  program
    .command('status')
    .description('stages, progress, cost, and what to do next')
    .argument(...ID_OPERAND)
    .option('--follow', 'show progress until the run halts')
    .option(...JSON_FLAG)
    .action(async (id, flags) => (await import('../commands/status.ts')).status(id, flags));
  program
    .command('chain')
    .description('the handoffs and the evidence')
    .argument(...ID_OPERAND)
    .option('--diff', "add the run's change")
    .option('--markdown', 'print Markdown')
    .option(...JSON_FLAG)
    .action(async (id, flags) => (await import('../commands/chain.ts')).chain(id, flags));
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
