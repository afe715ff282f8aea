import { type Command, Option } from 'commander';
import { type Done, ID, JSON_FLAG } from './shared.ts';

export function addViewCommands(program: Command, done: Done): void {
  program.commandsGroup('See what happened:');
  program
    .command('status')
    .description('stages, progress, cost, and what to do next')
    .argument('[id]', ID)
    .option('--follow', 'show progress until the run halts')
    .option(...JSON_FLAG)
    .action(async (id, flags) => done(await (await import('../commands/status.ts')).status(id, flags)));
  program
    .command('chain')
    .description('the handoffs and the evidence')
    .argument('[id]', ID)
    .option('--diff', "add the run's change")
    .option('--markdown', 'print Markdown')
    .option(...JSON_FLAG)
    .action(async (id, flags) => done(await (await import('../commands/chain.ts')).chain(id, flags)));
  program
    .command('report')
    .description('cost and quality across runs')
    .option('--since <when>', 'a date such as 2026-03-01, or an age such as 7d')
    .option(...JSON_FLAG)
    .addOption(
      new Option('--csv [rows]', 'print CSV, with a row for each run or stage')
        .choices(['runs', 'stages'])
        .preset('runs')
        .conflicts('json'),
    )
    .action(async (flags) => done(await (await import('../commands/report.ts')).report(flags)));
  program
    .command('dashboard')
    .description("this machine's runs, in a browser")
    .option('--port <n>', 'listen on this port (default: 4817, or any free one)')
    .option('--detach', 'go on in the background')
    .option('--stop', 'end the one in the background')
    .addOption(new Option('--announce').hideHelp())
    .option(...JSON_FLAG)
    .action(async (flags) => done(await (await import('../commands/dashboard.ts')).dashboard(flags)));
}
