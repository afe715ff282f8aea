import { type Command, Option } from 'commander';
import { allowOption, type Done, ID, JSON_FLAG, permissionsOption, runnerOption } from './shared.ts';

export function addRunCommands(program: Command, done: Done): void {
  program.commandsGroup('Run a task:');
  const driving = (command: Command): Command =>
    command
      .option('--budget <usd>', 'the most that the whole run may cost; on a subscription, at API prices')
      .option('--wait', 'when the quota is spent, sleep until it resets')
      .option('--detach', 'go on in the background')
      .option(...JSON_FLAG);
  const summaries = {
    start: 'run a task through the pipeline',
    quick: 'developer and tester only: no review, no rework',
  };
  for (const command of ['start', 'quick'] as const) {
    const starting = program
      .command(command)
      .description(summaries[command])
      .argument('[task...]', 'what to do')
      .option('--task-file <file>', 'read the task from a file, or from stdin with -')
      .option('--issue <number|url>', 'take the task from a GitHub issue; other words add to it')
      .option('--pr', 'push the branch and open a pull request; implies --worktree')
      .option('--pipeline <file|template>', 'use this pipeline')
      .addOption(runnerOption('what runs the agents'))
      .addOption(permissionsOption())
      .addOption(allowOption())
      .option('--worktree', 'work on a branch of its own, and leave this tree alone')
      .addOption(
        new Option('--include-uncommitted', 'a worktree that has your uncommitted work').implies({ worktree: true }),
      )
      .option('--fix-tests', 'the task is to get the tests to pass, so start although none does')
      .option('--dry-run', 'show the stages, permissions and first brief; spend nothing');
    driving(starting).action(async (words, flags) =>
      done(await (await import('../commands/start.ts')).start(command, words, flags)),
    );
  }
  const resuming = program
    .command('resume')
    .description('continue a run')
    .argument('[id]', ID)
    .option('--answer <text>', "answer an agent's question, or send a stage back")
    .option('--approve', 'approve the stage that waits')
    .addOption(allowOption())
    .option('--submission <file>', 'hand in the work of an external stage, from stdin with -')
    .addOption(runnerOption('what runs the agents from here on'))
    .option('--model <name>', 'give the unfinished stage another model')
    .option('--pr', "push the run's branch, and open or update its pull request")
    .option('--rework [note]', 'give a finished run one more cycle');
  driving(resuming).action(async (id, flags) => done(await (await import('../commands/resume.ts')).resume(id, flags)));
  program
    .command('stop')
    .description('end a run; it can be resumed')
    .argument('[id]', ID)
    .option(...JSON_FLAG)
    .action(async (id, flags) => done(await (await import('../commands/stop.ts')).stop(id, flags)));
  program
    .command('undo')
    .description("take a run's edits back")
    .argument('[id]', ID)
    .option('--dry-run', 'only show what would change')
    .option('-y, --yes', 'do not ask')
    .option(...JSON_FLAG)
    .action(async (id, flags) => done(await (await import('../commands/undo.ts')).undo(id, flags)));
  program
    .command('worker', { hidden: true })
    .action(async () => done(await (await import('../driving/detach.ts')).serveDetached()));
}
