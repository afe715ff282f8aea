import { findProjectRoot } from '../../config/project-root.ts';
import { examine } from '../../doctor/examine.ts';
import { doctorDocument, doctorJson } from '../../doctor/view.ts';
import { oneLine } from '../../support/text.ts';
import { EXIT_STOPPED, EXIT_USAGE } from '../exit-codes.ts';
import { type JsonFlag, show, warn } from '../output.ts';
import { stoppable } from '../stoppable.ts';

export async function doctor(flags: JsonFlag): Promise<number> {
  const cwd = process.cwd();
  const onCheck = (name: string, doing: string): void => warn(oneLine(`Trying the check ${name}: ${doing}`, 200));
  const { result: examination, stopped } = await stoppable((signal) =>
    examine({ root: findProjectRoot(cwd), cwd, env: process.env, signal, onCheck }),
  );
  if (stopped) return EXIT_STOPPED;
  show(flags, doctorJson(examination), doctorDocument(examination));
  return examination.ready ? 0 : EXIT_USAGE;
}
