import { dirname, resolve } from 'node:path';
import { readNote } from '../../config/input.ts';
import { findProjectRoot } from '../../config/project-root.ts';
import { cautionsOf } from '../../pipeline/cautions.ts';
import { isFolder } from '../../project/paths.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { type DrivingFlags, driveFromCli } from '../driving/drive.ts';
import { warn } from '../output.ts';
import { withUsableRunners } from '../runner-choice.ts';
import { showVerified, type VerifyFormats } from '../verify-output.ts';
import { type VerifyOptions, verifyRequest } from '../verify-request.ts';

type VerifyFlags = Omit<VerifyOptions, 'cwd'> & DrivingFlags & VerifyFormats & { yes?: boolean };

const PULL_REQUEST = /^(#?\d+|https?:\/\/\S+)$/;

export async function verify(words: string[], flags: VerifyFlags): Promise<number> {
  const cwd = process.cwd();
  if (flags.sarif !== undefined && !isFolder(dirname(resolve(flags.sarif))))
    throw new UserError(
      `--sarif: the folder of ${oneLine(flags.sarif)} does not exist. Make it, or name another file.`,
    );
  const [first = '', ...others] = words;
  const isPull = PULL_REQUEST.test(first);
  const task = await readNote({ words: isPull ? others : words, cwd });
  if (task !== '' && !flags.review && !flags.fix)
    throw new UserError(
      `Words are for the agents of --review or --fix. To compare with "${oneLine(task, 60)}", give it as --base.`,
    );
  // Loaded only here, since it brings a Markdown parser.
  const pull =
    isPull && (await (await import('../verify-pull-request.ts')).agreedPullRequest(findProjectRoot(cwd), first, flags));
  const asked = verifyRequest({ ...flags, ...pull, cwd, task });
  const request = asked.plan.stages.length > 0 ? await withUsableRunners(asked, flags.runner) : asked;
  cautionsOf(request.plan).forEach(warn);
  return driveFromCli({ start: request }, flags, (run, store) => showVerified(run, store, flags));
}
