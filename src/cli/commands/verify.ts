import { readNote } from '../../config/input.ts';
import { cautionsOf } from '../../pipeline/cautions.ts';
import { type DrivingFlags, driveFromCli } from '../driving/drive.ts';
import { warn } from '../output.ts';
import { withUsableRunners } from '../runner-choice.ts';
import { type VerifyOptions, verifyRequest } from '../verify-request.ts';

type VerifyFlags = Omit<VerifyOptions, 'cwd'> & DrivingFlags;

export async function verify(words: string[], flags: VerifyFlags): Promise<number> {
  const cwd = process.cwd();
  const asked = verifyRequest({ ...flags, cwd, task: await readNote({ words, cwd }) });
  const request = asked.plan.stages.length > 0 ? await withUsableRunners(asked, flags.runner) : asked;
  cautionsOf(request.plan).forEach(warn);
  return driveFromCli({ start: request }, flags);
}
