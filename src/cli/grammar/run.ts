import { type Command, Option } from 'commander';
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

const ATTACH_FLAG = ['--attach <file>', 'a file or image for the agents to read; repeatable', repeated] as const;

export function addRunCommands(program: Command, done: Done): void {
  const driving = (command: Command): Command =>
    command
      .option(
        '--budget <usd|none>',
        `the most that the whole run may cost, at API prices (default: ${DEFAULT_LIMIT_USD})`,
      )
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
      .option(...ATTACH_FLAG)
      .option('--issue <number|url>', 'take the task from a GitHub issue; other words add to it')
      .option('--pr', 'push the branch and open a pull request; implies --worktree')
      .addOption(new Option(...BASE_FLAG).conflicts('includeUncommitted'))
      .option('--pipeline <file|template>', 'use this pipeline')
      .option('--model <name>', 'give every stage this model')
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
  const verifying = program
    .command('verify')
    .description('judge a change that exists; no agent, no cost')
    .argument('[intent...]', "a pull request's number or URL; then what the change is for, with --review or --fix")
    .option('--base <ref>', 'compare with this (default: where the branch left the default one)')
    .option('--commit <ref>', 'verify a commit, in place of the working tree')
    .option('--accept <text>', 'accept a finding: "NAME -- REASON"; repeatable', repeated)
    .option('-y, --yes', 'run the code of a pull request from outside the project')
    .option('--no-mutants', 'try no mutants')
    .option('--fresh', 'measure it, although an earlier run has')
    .addOption(new Option('--markdown', 'print Markdown').conflicts(['json', 'detach']))
    .addOption(new Option('--sarif <file>', 'also write the findings as SARIF').conflicts('detach'))
    .option('--review', 'add the tester and the reviewer')
    .option('--fix', 'send what blocks to the developer')
    .option('--pipeline <file|template>', 'take the agents from this pipeline')
    .addOption(runnerOption('what runs the agents'))
    .addOption(permissionsOption())
    .addOption(allowOption());
  driving(verifying).action(async (words, flags) =>
    done(await (await import('../commands/verify.ts')).verify(words, flags)),
  );
  program
    .command('tell')
    .description('send a note to a run, whether or not it is going')
    .argument('[note...]', "a run's id (default: the one at work, or the latest); then what you want")
    .option('--note-file <file>', 'read the note from a file, or from stdin with -')
    .option(...ATTACH_FLAG)
    .option(...JSON_FLAG)
    .action(async (words, flags) => (await import('../commands/tell.ts')).tell(words, flags));
  const resuming = program
    .command('resume')
    .description('continue a run')
    .argument(...ID_OPERAND)
    .option('--answer <text>', "answer an agent's question, or send a stage back")
    .option(...ATTACH_FLAG)
    .option('--approve', 'approve the stage that waits, or a tree that git has changed')
    .addOption(allowOption())
    .option('--submission <file>', 'hand in the work of an external stage, from stdin with -')
    .addOption(runnerOption('what runs the agents from here on'))
    .option('--model <name>', 'give the unfinished stage another model')
    .option('--pr', "push the run's branch, and open or update its pull request")
    .option('--base <branch>', 'the branch that --pr proposes it to')
    .option('--rework [note]', "one more cycle, with its pull request's open comments and failed checks")
    .option('--no-feedback', 'leave those out');
  driving(resuming).action(async (id, flags) => done(await (await import('../commands/resume.ts')).resume(id, flags)));
  program
    .command('stop')
    .description('end a run; it can be resumed')
    .argument(...ID_OPERAND)
    .option(...JSON_FLAG)
    .action(async (id, flags) => (await import('../commands/stop.ts')).stop(id, flags));
  program
    .command('worker', { hidden: true })
    .action(async () => done(await (await import('../driving/job.ts')).serveDetached()));
}
