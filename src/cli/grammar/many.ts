import { type Command, Option } from 'commander';
import { allowOption, BASE_FLAG, type Done, JSON_FLAG, permissionsOption, repeated, runnerOption } from './options.ts';

export function addManyTaskCommands(program: Command, done: Done): void {
  program
    .command('plan')
    .description('split a large task into a batch file of steps; changes no code')
    .argument('[task...]', 'what to do')
    .option('--task-file <file>', 'read the task from a file, or from stdin with -')
    .option('--issue <number|url>', 'take the task from a GitHub issue; other words add to it')
    .option('--attach <file>', 'a file or image for the planner and every step; repeatable', repeated)
    .option('--output <file>', 'a new file to write (default: plan.yaml, or the next free name)')
    .option('--model <name>', "the planner's model")
    .addOption(runnerOption('what runs the planner'))
    .option('--budget <usd|none>', 'the most that the planning may cost')
    .option('--detach', 'go on in the background')
    .option(...JSON_FLAG)
    .action(async (words, flags) => done(await (await import('../commands/plan.ts')).plan(words, flags)));
  const running = ['dryRun', 'detach', 'wait', 'budget'];
  program
    .command('batch')
    .description('run or go on with tasks, each on its own branch')
    .argument('<file>', 'a YAML list of tasks')
    .option('-j, --jobs <n>', 'how many tasks run at once, if their tests can (default: 1)')
    .option('--only <key>', 'run just this task; --dry-run lists the keys')
    .option('--budget <usd|none>', 'the most that all its tasks may cost together')
    .option('--pipeline <file|template>', 'for tasks that name none')
    .option('--quick', 'developer and tester only, for tasks that do not say')
    .addOption(runnerOption('what runs the agents'))
    .addOption(permissionsOption())
    .addOption(allowOption())
    .option('--pr', "push each task's branch and open a pull request")
    .option(...BASE_FLAG)
    .option('--wait', 'when the quota is spent, sleep until it resets')
    .option('--detach', 'go on in the background')
    .option('--dry-run', 'check the tasks and list them; spend nothing')
    .addOption(new Option('--status', 'show where the batch stands').conflicts([...running, 'stop']))
    .addOption(new Option('--stop', 'end a running batch; it can be run again').conflicts([...running, 'only']))
    .option(...JSON_FLAG)
    .action(async (file, flags) => done(await (await import('../commands/batch.ts')).batch(file, flags)));
  program
    .command('batch-detached', { hidden: true })
    .action(async () => done(await (await import('../commands/batch.ts')).serveDetachedBatch()));
  program
    .command('batch-worker', { hidden: true })
    .action(async () => done(await (await import('../driving/batch-worker.ts')).serveBatch()));
}
