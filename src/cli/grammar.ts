// Every command and its flags. A command's code is loaded only when it is run.

import { Argument, type Command, Option } from 'commander';
import { PERMISSION_LEVELS, RUNNERS } from '../protocol/plan.ts';
import { DEFAULT_LIMIT_USD } from '../protocol/spending.ts';
import { UserError } from '../support/errors.ts';

/** Takes the exit code of a command that has more than one. */
type Done = (exitCode: number) => void;

const ID = 'a run id, or the start of one (default: the latest)';
const JSON_FLAG = ['--json', 'print one JSON document'] as const;
const BASE_FLAG = ['--base <branch>', 'with --pr: start from this branch on GitHub, and propose to it'] as const;

export function addCommands(program: Command, done: Done): void {
  addRunCommands(program.commandsGroup('Run a task:'), done);
  addManyTaskCommands(program.commandsGroup('Run many:'), done);
  addViewCommands(program.commandsGroup('See what happened:'), done);
  addSetupCommands(program.commandsGroup('Set up:'), done);
  addTeamCommands(program.commandsGroup('For a team:'), done);
}

function addRunCommands(program: Command, done: Done): void {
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
      .option('--issue <number|url>', 'take the task from a GitHub issue; other words add to it')
      .option('--pr', 'push the branch and open a pull request; implies --worktree')
      .addOption(new Option(...BASE_FLAG).conflicts('includeUncommitted'))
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
      done(await (await import('./commands/start.ts')).start(command, words, flags)),
    );
  }
  const verifying = program
    .command('verify')
    .description('judge a change that exists; no agent, no cost')
    .argument('[intent...]', "a pull request's number or URL; then what the change is for, with --review or --fix")
    .option('--base <ref>', 'compare with this (default: where the branch left the default one)')
    .option('--commit <ref>', 'verify a commit, in place of the working tree')
    .option('--accept <text>', 'accept a finding: "NAME -- REASON"; repeatable', (one, all?: string[]) => [
      ...(all ?? []),
      one,
    ])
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
    done(await (await import('./commands/verify.ts')).verify(words, flags)),
  );
  const resuming = program
    .command('resume')
    .description('continue a run')
    .argument('[id]', ID)
    .option('--answer <text>', "answer an agent's question, or send a stage back")
    .option('--approve', 'approve the stage that waits, or a tree that git has changed')
    .addOption(allowOption())
    .option('--submission <file>', 'hand in the work of an external stage, from stdin with -')
    .addOption(runnerOption('what runs the agents from here on'))
    .option('--model <name>', 'give the unfinished stage another model')
    .option('--pr', "push the run's branch, and open or update its pull request")
    .option('--base <branch>', 'the branch that --pr proposes it to')
    .option('--rework [note]', "one more cycle, with its pull request's open comments and failed checks")
    .option('--no-feedback', 'leave those out');
  driving(resuming).action(async (id, flags) => done(await (await import('./commands/resume.ts')).resume(id, flags)));
  program
    .command('stop')
    .description('end a run; it can be resumed')
    .argument('[id]', ID)
    .option(...JSON_FLAG)
    .action(async (id, flags) => (await import('./commands/stop.ts')).stop(id, flags));
  program
    .command('undo')
    .description("take a run's edits back")
    .argument('[id]', ID)
    .option('--also <path>', 'also take back what is in doubt there; repeatable', (path, paths?: string[]) => [
      ...(paths ?? []),
      path,
    ])
    .option('--dry-run', 'only show what would change')
    .option('-y, --yes', 'do not ask')
    .option(...JSON_FLAG)
    .action(async (id, flags) => done(await (await import('./commands/undo.ts')).undo(id, flags)));
  program
    .command('worker', { hidden: true })
    .action(async () => done(await (await import('./driving/job.ts')).serveDetached()));
}

function addManyTaskCommands(program: Command, done: Done): void {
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
    .action(async (file, flags) => done(await (await import('./commands/batch.ts')).batch(file, flags)));
  program
    .command('compare')
    .description('run the same tasks under several pipelines')
    .argument('<file>', 'a YAML file of tasks')
    .option('--budget <usd|none>', 'the most that all its runs may cost together')
    .option('--resume <id>', 'go on with a comparison that ended early')
    .option('--dry-run', 'only show what it may cost, and try the hidden checks')
    .option('-y, --yes', 'do not ask')
    .option(...JSON_FLAG)
    .action(async (file, flags) => done(await (await import('./commands/compare.ts')).compare(file, flags)));
  program
    .command('batch-detached', { hidden: true })
    .action(async () => done(await (await import('./commands/batch.ts')).serveDetachedBatch()));
  program
    .command('batch-worker', { hidden: true })
    .action(async () => done(await (await import('./driving/batch-worker.ts')).serveBatch()));
}

function addViewCommands(program: Command, done: Done): void {
  program
    .command('status')
    .description('stages, progress, cost, and what to do next')
    .argument('[id]', ID)
    .option('--follow', 'show progress until the run halts')
    .option(...JSON_FLAG)
    .action(async (id, flags) => (await import('./commands/status.ts')).status(id, flags));
  program
    .command('chain')
    .description('the handoffs and the evidence')
    .argument('[id]', ID)
    .option('--diff', "add the run's change")
    .option('--markdown', 'print Markdown')
    .option(...JSON_FLAG)
    .action(async (id, flags) => (await import('./commands/chain.ts')).chain(id, flags));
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
    .action(async (flags) => (await import('./commands/report.ts')).report(flags));
  program
    .command('dashboard')
    .description("this machine's runs, in a browser")
    .option('--port <n>', 'listen on this port (default: 4817, or any free one)')
    .option('--detach', 'go on in the background')
    .option('--stop', 'end the one in the background')
    .option(...JSON_FLAG)
    .action(async (flags) => (await import('./commands/dashboard.ts')).dashboard(flags));
  program
    .command('dashboard-detached', { hidden: true })
    .action(async () => done(await (await import('./commands/dashboard.ts')).dashboardDetached()));
}

function addSetupCommands(program: Command, done: Done): void {
  program
    .command('init')
    .description('write neuralrelay.yaml, with the checks it finds')
    .option('--template <name>', 'start from a template')
    .option(...JSON_FLAG)
    .action(async (flags) => (await import('./commands/init.ts')).init(flags));
  program
    .command('doctor')
    .description('check the set-up; spend nothing')
    .option(...JSON_FLAG)
    .action(async (flags) => done(await (await import('./commands/doctor.ts')).doctor(flags)));
  program
    .command('clean')
    .description('prune the logs and snapshots of old runs')
    .option('--older-than <age>', 'how old a run must be, such as 7d', '30d')
    .option('--dry-run', 'only show what would go')
    .option(...JSON_FLAG)
    .action(async (flags) => (await import('./commands/clean.ts')).clean(flags));
  program
    .command('gate')
    .description('verify what Claude Code changes, before each turn ends')
    .addArgument(new Argument('[state]', 'turn it on or off for this clone').choices(['on', 'off']))
    .option(...JSON_FLAG)
    .action(async (state, flags) => (await import('./commands/gate.ts')).gate(state, flags));
  program
    .command('plugin')
    .description('the Claude Code plugin')
    .command('install')
    .description('register the plugin with Claude Code')
    .option(...JSON_FLAG)
    .action(async (flags) => (await import('./commands/plugin-install.ts')).pluginInstall(flags));
}

function addTeamCommands(program: Command, done: Done): void {
  const onDatabase = (command: Command): Command =>
    command
      .option('--database <path|url>', 'a SQLite file or a postgres:// URL (default: $NEURALRELAY_DATABASE, or a file)')
      .option(...JSON_FLAG);
  program
    .command('push')
    .description("send summaries of runs to a team's server")
    .argument('[id]', 'a run id, or the start of one (default: every run)')
    .option('--server <url>', 'the server that NEURALRELAY_TOKEN is for')
    .option('--dry-run', 'only print what would be sent')
    .addOption(new Option('--after-run').hideHelp())
    .option(...JSON_FLAG)
    .action(async (id, flags) => done(await (await import('./commands/push.ts')).push(id, flags)));
  const serving = program
    .command('serve')
    .description("a team's dashboard, of the runs pushed to it")
    .option('--host <address>', 'listen on this address', '127.0.0.1')
    .option('--port <n>', 'listen on this port', '4818');
  onDatabase(serving).action(async (flags) => (await import('./commands/serve.ts')).serve(flags));
  serving
    .command('remove <project> [key]')
    .description('delete a run from the database, and refuse it from then on')
    .option('--all-runs', 'delete the project, with all its runs')
    .configureHelp({ showGlobalOptions: true })
    .action(async (project, key, _, command) =>
      (await import('./commands/serve.ts')).serveRemove(project, key, command.optsWithGlobals()),
    );
  const token = program.command('token').description("who may read from and push to a team's server");
  const creating = token
    .command('create <name>')
    .description('make a token, and show it once')
    .requiredOption('--scope <scopes>', 'read, write or read,write');
  onDatabase(creating).action(async (name, flags) => (await import('./commands/token.ts')).tokenCreate(name, flags));
  onDatabase(token.command('list').description('the names and scopes of the tokens')).action(async (flags) =>
    (await import('./commands/token.ts')).tokenList(flags),
  );
  onDatabase(token.command('revoke <name>').description('end a token at once')).action(async (name, flags) =>
    (await import('./commands/token.ts')).tokenRevoke(name, flags),
  );
}

function runnerOption(description: string): Option {
  return new Option('--runner <name>', description).choices(RUNNERS);
}

function allowOption(): Option {
  return new Option('--allow <rule>', 'let agents run a command; repeatable').argParser((rule, rules?: string[]) => {
    if (rule.trim() === '') throw new UserError('--allow needs a command, such as --allow "npm run e2e".');
    return [...(rules ?? []), rule];
  });
}

function permissionsOption(): Option {
  return new Option('--permissions <level>', 'which commands agents may run').choices(PERMISSION_LEVELS);
}
