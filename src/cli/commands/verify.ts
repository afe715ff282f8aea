import { dirname, resolve } from 'node:path';
import { readNote } from '../../config/input.ts';
import { cautionsOf } from '../../pipeline/cautions.ts';
import { isFolder } from '../../project/paths.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { type DrivingFlags, driveFromCli } from '../driving/drive.ts';
import { warn } from '../output.ts';
import { withUsableRunners } from '../runner-choice.ts';
import { showVerified, type VerifyFormats } from '../verify-output.ts';
import { type VerifyOptions, verifyRequest } from '../verify-request.ts';

type VerifyFlags = Omit<VerifyOptions, 'cwd'> & DrivingFlags & VerifyFormats;

export async function verify(words: string[], flags: VerifyFlags): Promise<number> {
  const cwd = process.cwd();
  if (flags.sarif !== undefined && !isFolder(dirname(resolve(flags.sarif))))
    throw new UserError(
      `--sarif: the folder of ${oneLine(flags.sarif)} does not exist. Make it, or name another file.`,
    );
  const asked = verifyRequest({ ...flags, cwd, task: await readNote({ words, cwd }) });
  const request = asked.plan.stages.length > 0 ? await withUsableRunners(asked, flags.runner) : asked;
  cautionsOf(request.plan).forEach(warn);
  return driveFromCli({ start: request }, flags, (run, store) => showVerified(run, store, flags));
}
