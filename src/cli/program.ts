// Runs a command line. Each command's code is loaded only when it is run.
import { Command, CommanderError } from 'commander';
import { errorCode, errorMessage, UserError } from '../support/errors.ts';
import { packageVersion } from '../support/package-files.ts';
import { StoppedEarly } from '../support/stopped.ts';
import { printable } from '../support/text.ts';
import { EXIT_FAILED, EXIT_STOPPED, EXIT_USAGE } from './exit-codes.ts';
import { addManyTaskCommands } from './grammar/many.ts';
import { addRunCommands } from './grammar/runs.ts';
import { addSetupCommands } from './grammar/setup.ts';
import { addTeamCommands } from './grammar/team.ts';
import { addViewCommands } from './grammar/views.ts';
import { warn } from './output.ts';

/** Returns the exit code. */
export async function runCli(args: string[]): Promise<number> {
  let exitCode = 0;
  const program = new Command('neuralrelay')
    .description(
      'Takes a coding task through a pipeline of agents, and checks their claims against git and your tests.',
    )
    .version(packageVersion())
    .commandsGroup('Help:')
    .helpCommand('help [command]', 'the flags of a command')
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .exitOverride();
  const done = (code: number): void => {
    exitCode = code;
  };
  addRunCommands(program, done);
  addManyTaskCommands(program, done);
  addViewCommands(program, done);
  addSetupCommands(program, done);
  addTeamCommands(program, done);
  program
    .command('bridge <job>', { hidden: true })
    .action(async (job) =>
      done(await (await import('./plugin/bridge.ts')).bridge(job, { grammar: program, run: runCli })),
    );
  try {
    await program.parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' });
    return exitCode;
  } catch (error) {
    return reportError(error, args.includes('--json'));
  }
}

function reportError(error: unknown, json: boolean): number {
  if (error instanceof CommanderError && error.exitCode === 0) return 0;
  // A system error, such as a folder that cannot be written, is the set-up's fault. Anything else is ours.
  const expected = error instanceof UserError || errorCode(error) !== undefined;
  const message = printable(errorMessage(error));
  if (!(error instanceof CommanderError)) {
    const detail =
      expected || !(error instanceof Error)
        ? message
        : `This is a bug in NeuralRelay. ${printable(error.stack ?? message)}`;
    warn(detail);
  }
  const fault = expected ? 'usage' : 'internal';
  const code = error instanceof StoppedEarly ? 'stopped' : fault;
  if (json) process.stdout.write(`${JSON.stringify({ error: { code, message } }, null, 2)}\n`);
  return { usage: EXIT_USAGE, internal: EXIT_FAILED, stopped: EXIT_STOPPED }[code];
}
