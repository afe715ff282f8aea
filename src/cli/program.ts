import { Command, CommanderError } from 'commander';
import { errorCode, errorMessage, StoppedEarly, UserError } from '../support/errors.ts';
import { packageVersion } from '../support/package-files.ts';
import { printable } from '../support/text.ts';
import { EXIT_FAILED, EXIT_STOPPED, EXIT_USAGE } from './exit-codes.ts';
import { addCommands } from './grammar/all.ts';
import { printJson, warn } from './output.ts';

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
  addCommands(program, (code) => (exitCode = code));
  program.command('bridge <job>', { hidden: true }).action(async (job: string) => {
    if (job.startsWith('gate-')) await (await import('./plugin/gate/hooks.ts')).gateHook(job);
    else await (await import('./plugin/bridge.ts')).bridge(job, { grammar: program, run: runCli });
  });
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
  const isBug = !expected && error instanceof Error;
  if (isBug) warn(`This is a bug in NeuralRelay. ${printable(error.stack ?? message)}`);
  else if (!(error instanceof CommanderError)) warn(message);
  const fault = expected ? 'usage' : 'internal';
  const code = error instanceof StoppedEarly ? 'stopped' : fault;
  if (json) printJson({ error: { code, message } });
  return { usage: EXIT_USAGE, internal: EXIT_FAILED, stopped: EXIT_STOPPED }[code];
}
