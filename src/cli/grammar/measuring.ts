import { type Command, Option } from 'commander';
import { type Done, JSON_FLAG } from './options.ts';

export function addMeasuringCommands(program: Command, done: Done): void {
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
    .action(async (flags) => (await import('../commands/report.ts')).report(flags));
  program
    .command('compare')
    .description('run the same tasks under several pipelines')
    .argument('<file>', 'a YAML file of tasks')
    .option('--budget <usd|none>', 'the most that all its runs may cost together')
    .option('--resume <id>', 'go on with a comparison that ended early')
    .option('--dry-run', 'only show what it may cost, and try the hidden checks')
    .option('-y, --yes', 'do not ask')
    .option(...JSON_FLAG)
    .action(async (file, flags) => done(await (await import('../commands/compare.ts')).compare(file, flags)));
}
