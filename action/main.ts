// The steps of action.yml. They are separate processes, so that each has only the credentials that it needs.
import { EXIT_FAILED, EXIT_USAGE } from '../src/cli/exit-codes.ts';
import { UserError } from '../src/support/errors.ts';
import { neuralrelay } from './cli.ts';
import { forAgents } from './environments.ts';
import { prepare } from './prepare.ts';
import { publish } from './publish.ts';
import { type Notes, withCommandsStopped } from './runner.ts';
import { issueCache, loadState } from './state.ts';
import { comment, verify } from './verify.ts';

async function run(): Promise<number> {
  const { folder, cwd, order } = loadState();
  const env = { ...forAgents(process.env), ...issueCache(folder) };
  return (await neuralrelay(order.args, { cwd, env, stdin: order.task })).code;
}

const STEPS: Record<string, (notes: Notes) => Promise<number>> = { prepare, run, publish, verify, comment };

const step = STEPS[process.argv[2] ?? ''];
if (step === undefined) throw new Error(`Expected one of ${Object.keys(STEPS).join(', ')}.`);
process.exitCode = await withCommandsStopped((notes) =>
  step(notes).catch((error: unknown) => {
    console.log(error instanceof UserError ? error.message : error);
    return error instanceof UserError ? EXIT_USAGE : EXIT_FAILED;
  }),
);
