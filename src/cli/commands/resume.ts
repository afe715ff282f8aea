import { LIMITS } from '../../protocol/limits.ts';
import { UserError } from '../../support/errors.ts';
import { type DrivingFlags, driveFromCli } from '../driving/drive.ts';
import { chooseOwnRun, currentStore } from '../project.ts';

interface ResumeFlags extends DrivingFlags {
  answer?: string;
  approve?: boolean;
  allow?: string[];
  rework?: string | true;
}

export async function resume(wanted: string | undefined, flags: ResumeFlags): Promise<number> {
  const { answer, approve, allow } = flags;
  const rework = flags.rework === true ? '' : flags.rework;
  if (Buffer.byteLength(`${answer ?? ''}${rework ?? ''}`) > LIMITS.taskBytes) {
    throw new UserError(
      `The text is over the limit of ${LIMITS.taskBytes} bytes. Put it in a file of the project, and name that.`,
    );
  }
  if (allow?.some((rule) => rule.trim() === ''))
    throw new UserError('--allow needs a command, such as --allow "npm install".');
  const store = await currentStore();
  return driveFromCli(
    { resume: { store, id: chooseOwnRun(store, wanted), input: { answer, approve, allow, rework } } },
    flags,
  );
}
