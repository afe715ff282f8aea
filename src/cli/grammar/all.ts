// Every command and its flags, in the order of the help.

import { Argument, type Command, Option } from 'commander';
import { PERMISSION_LEVELS, RUNNERS } from '../../protocol/plan.ts';
import { DEFAULT_LIMIT_USD } from '../../protocol/spending.ts';
import { UserError } from '../../support/errors.ts';
import { COMMAND_CODE } from './code.ts';

const ID_OPERAND = ['[id]', 'a run id, or the start of one (default: the latest)'] as const;
const TASK_FILE_FLAG = ['--task-file <file>', 'read the task from a file, or from stdin with -'] as const;
const ISSUE_FLAG = ['--issue <number|url>', 'take the task from a GitHub issue; other words add to it'] as const;
const ATTACH_FLAG = ['--attach <file>', 'a file or image for the agents to read; repeatable', repeated] as const;
const BASE_FLAG = ['--base <branch>', 'with --pr: start from this branch on GitHub, and propose to it'] as const;
const ALLOW_FLAG = ['--allow <rule>', 'let agents run a command; repeatable', oneMoreRule] as const;
const WAIT_FLAG = ['--wait', 'when the quota is spent, sleep until it resets'] as const;
const DETACH_FLAG = ['--detach', 'go on in the background'] as const;
const DATABASE_FLAG = [
  '--database <path|url>',
  'a SQLite file or a postgres:// URL (default: $NEURALRELAY_DATABASE, or a file)',
] as const;

export function addCommands(program: Command, done: (exitCode: number) => void): void {
  addRunCommands(program.commandsGroup('Hand over a task:'));
  addResultCommands(program.commandsGroup('Review the result:'));
  addManyTaskCommands(program.commandsGroup('Larger work:'));
  addSetupCommands(program.commandsGroup('Set up:'));
  addMeasuringCommands(program.commandsGroup('Measure:'));
  addTeamCommands(program.commandsGroup('For a team:'));
  for (const name of ['worker', 'batch-detached', 'dashboard-detached']) program.command(name, { hidden: true });
  for (const [path, load] of Object.entries(COMMAND_CODE)) {
    const command = path.split(' ').reduce(subcommand, program);
    // `serve` takes the flag for its subcommand too.
    if (path !== 'serve remove') command.option('--json', 'print one JSON document');
    command.action(async () => {
      const perform = await load();
      done((await perform(...([...command.processedArgs, command.optsWithGlobals()] as never[]))) ?? 0);
    });
  }
}

function subcommand(parent: Command, name: string): Command {
  return parent.commands.find((one) => one.name() === name) as Command;
}

function add(parent: Command, name: string, summary: string): Command {
  return parent.command(name).description(summary);
}

function addRunCommands(program: Command): void {
  const summaries = {
    start: 'run a task through the pipeline',
    quick: 'developer and tester only: no review, no rework',
  };
  const starting = (['start', 'quick'] as const).map((name) =>
    add(program, name, summaries[name])
      .argument('[task...]', 'what to do')
      .option(...TASK_FILE_FLAG)
      .option(...ATTACH_FLAG)
      .option(...ISSUE_FLAG)
      .option('--pr', 'push the branch and open a pull request; implies --worktree')
      .addOption(new Option(...BASE_FLAG).conflicts('includeUncommitted'))
      .option('--pipeline <file|template>', 'use this pipeline')
      .option('--model <name>', 'give every stage this model')
      .addOption(runnerOption())
      .addOption(permissionsOption())
      .option(...ALLOW_FLAG)
      .option('--worktree', 'work on a branch of its own, and leave this tree alone')
      .addOption(
        new Option('--include-uncommitted', 'a worktree that has your uncommitted work').implies({ worktree: true }),
      )
      .option('--fix-tests', 'the task is to get the tests to pass, so start although none does')
      .option('--dry-run', 'show the stages, permissions and first brief; spend nothing'),
  );
  const verifying = add(program, 'verify', 'judge a change that exists; no agent, no cost')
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
    .addOption(runnerOption())
    .addOption(permissionsOption())
    .option(...ALLOW_FLAG);
  add(program, 'tell', 'send a note to a run, whether or not it is going')
    .argument('[note...]', "a run's id (default: the one at work, or the latest); then what you want")
    .option('--note-file <file>', 'read the note from a file, or from stdin with -')
    .option(...ATTACH_FLAG);
  const resuming = add(program, 'resume', 'continue a run')
    .argument(...ID_OPERAND)
    .option('--answer <text>', "answer an agent's question, or send a stage back")
    .option(...ATTACH_FLAG)
    .option('--approve', 'approve the stage that waits, or a tree that git has changed')
    .option(...ALLOW_FLAG)
    .option('--submission <file>', 'hand in the work of an external stage, from stdin with -')
    .addOption(runnerOption('what runs the agents from here on'))
    .option('--model <name>', 'give the unfinished stage another model')
    .option('--pr', "push the run's branch, and open or update its pull request")
    .option('--base <branch>', 'the branch that --pr proposes it to')
    .option('--rework [note]', "one more cycle, with its pull request's open comments and failed checks")
    .option('--no-feedback', 'leave those out');
  add(program, 'stop', 'end a run; it can be resumed').argument(...ID_OPERAND);
  const budget = `the most that the whole run may cost, at API prices (default: ${DEFAULT_LIMIT_USD})`;
  for (const command of [...starting, verifying, resuming])
    command
      .option('--budget <usd|none>', budget)
      .option(...WAIT_FLAG)
      .option(...DETACH_FLAG);
}

function addResultCommands(program: Command): void {
  const limit = new Option('-n, --limit <count>', 'how many to list, or "all"').default('20');
  add(program, 'runs', "this project's runs, newest first").addOption(limit);
  add(program, 'status', 'stages, progress, cost, and what to do next')
    .argument(...ID_OPERAND)
    .option('--follow', 'show progress until the run halts');
  add(program, 'chain', 'what is open, the change and the evidence')
    .argument(...ID_OPERAND)
    .option('--diff', "add the run's change")
    .option('--verbose', 'add the stages, their handoffs and what they read')
    .option('--markdown', 'print Markdown');
  add(program, 'commit', "commit a run's change, and none of your own")
    .argument(...ID_OPERAND)
    .option('-m, --message <text>', "the commit's message, in place of the run's")
    .option('--dry-run', 'only show the message and the files');
  add(program, 'undo', "take a run's edits back")
    .argument(...ID_OPERAND)
    .option('--also <path>', 'also take back what is in doubt there; repeatable', repeated)
    .option('--dry-run', 'only show what would change')
    .option('-y, --yes', 'do not ask');
  add(program, 'open', "a run's page, in the browser")
    .argument(...ID_OPERAND)
    .option('--no-browser', "only print the link, with the dashboard's key");
  add(program, 'dashboard', "this machine's runs, in a browser")
    .option('--port <n>', 'listen on this port (default: 4817, or any free one)')
    .option(...DETACH_FLAG)
    .option('--stop', 'end the one in the background');
}

function addManyTaskCommands(program: Command): void {
  add(program, 'plan', 'split a large task into a batch file of steps; changes no code')
    .argument('[task...]', 'what to do')
    .option(...TASK_FILE_FLAG)
    .option(...ISSUE_FLAG)
    .option('--attach <file>', 'a file or image for the planner and every step; repeatable', repeated)
    .option('--output <file>', 'a new file to write (default: plan.yaml, or the next free name)')
    .option('--model <name>', "the planner's model")
    .addOption(runnerOption('what runs the planner'))
    .option('--budget <usd|none>', 'the most that the planning may cost')
    .option(...DETACH_FLAG);
  const running = ['dryRun', 'detach', 'wait', 'budget'];
  add(program, 'batch', 'run or go on with tasks, each on its own branch')
    .argument('<file>', 'a YAML list of tasks')
    .option('-j, --jobs <n>', 'how many tasks run at once, if their tests can (default: 1)')
    .option('--only <key>', 'run just this task; --dry-run lists the keys')
    .option('--budget <usd|none>', 'the most that all its tasks may cost together')
    .option('--pipeline <file|template>', 'for tasks that name none')
    .option('--quick', 'developer and tester only, for tasks that do not say')
    .addOption(runnerOption())
    .addOption(permissionsOption())
    .option(...ALLOW_FLAG)
    .option('--pr', "push each task's branch and open a pull request")
    .option(...BASE_FLAG)
    .option(...WAIT_FLAG)
    .option(...DETACH_FLAG)
    .option('--dry-run', 'check the tasks and list them; spend nothing')
    .addOption(new Option('--status', 'show where the batch stands').conflicts([...running, 'stop']))
    .addOption(new Option('--stop', 'end a running batch; it can be run again').conflicts([...running, 'only']));
}

function addSetupCommands(program: Command): void {
  add(program, 'init', 'write neuralrelay.yaml, with the checks it finds').option(
    '--template <name>',
    'start from a template',
  );
  add(program, 'doctor', 'check the set-up; spend nothing');
  add(program, 'clean', 'prune the logs and snapshots of old runs')
    .option('--older-than <age>', 'how old a run must be, such as 7d', '30d')
    .option('--dry-run', 'only show what would go');
  add(program, 'gate', 'verify what Claude Code changes, before each turn ends').addArgument(
    new Argument('[state]', 'turn it on or off for this clone').choices(['on', 'off']),
  );
  const plugin = add(program, 'plugin', 'the Claude Code plugin');
  add(plugin, 'install', 'register the plugin with Claude Code');
}

function addMeasuringCommands(program: Command): void {
  const csv = new Option('--csv [rows]', 'print CSV, with a row for each run or stage');
  add(program, 'report', 'cost and quality across runs')
    .option('--since <when>', 'a date such as 2026-03-01, or an age such as 7d')
    .addOption(csv.choices(['runs', 'stages']).preset('runs').conflicts('json'));
  add(program, 'compare', 'run the same tasks under several pipelines')
    .argument('<file>', 'a YAML file of tasks')
    .option('--budget <usd|none>', 'the most that all its runs may cost together')
    .option('--resume <id>', 'go on with a comparison that ended early')
    .option('--dry-run', 'only show what it may cost, and try the hidden checks')
    .option('-y, --yes', 'do not ask');
}

function addTeamCommands(program: Command): void {
  add(program, 'push', "send summaries of runs to a team's server")
    .argument('[id]', 'a run id, or the start of one (default: every run)')
    .option('--server <url>', 'the server that NEURALRELAY_TOKEN is for')
    .option('--dry-run', 'only print what would be sent')
    .addOption(new Option('--after-run').hideHelp());
  const serving = add(program, 'serve', "a team's dashboard, of the runs pushed to it")
    .option('--host <address>', 'listen on this address', '127.0.0.1')
    .option('--port <n>', 'listen on this port', '4818')
    .option(...DATABASE_FLAG);
  add(serving, 'remove <project> [key]', 'delete a run from the database, and refuse it from then on')
    .option('--all-runs', 'delete the project, with all its runs')
    .configureHelp({ showGlobalOptions: true });
  const token = add(program, 'token', "who may read from and push to a team's server");
  add(token, 'create <name>', 'make a token, and show it once').requiredOption(
    '--scope <scopes>',
    'read, write or read,write',
  );
  add(token, 'list', 'the names and scopes of the tokens');
  add(token, 'revoke <name>', 'end a token at once');
  for (const command of token.commands) command.option(...DATABASE_FLAG);
}

/** The parser of a flag that may be given several times. */
function repeated(one: string, earlier: string[] = []): string[] {
  return [...earlier, one];
}

function oneMoreRule(rule: string, rules?: string[]): string[] {
  if (rule.trim() === '') throw new UserError('--allow needs a command, such as --allow "npm run e2e".');
  return repeated(rule, rules);
}

function runnerOption(description = 'what runs the agents'): Option {
  return new Option('--runner <name>', description).choices(RUNNERS);
}

function permissionsOption(): Option {
  return new Option('--permissions <level>', 'which commands agents may run').choices(PERMISSION_LEVELS);
}
