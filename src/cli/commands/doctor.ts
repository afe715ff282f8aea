import { findProjectRoot } from '../../config/project-root.ts';
import { isReady } from '../../doctor/diagnosis.ts';
import { examine } from '../../doctor/examine.ts';
import { doctorDocument, doctorJson } from '../../doctor/view.ts';
import { oneLine } from '../../support/text.ts';
import { EXIT_STOPPED, EXIT_USAGE } from '../exit-codes.ts';
import { type JsonFlag, show, warn } from '../output.ts';
import { stoppable } from '../stoppable.ts';

export async function doctor(flags: JsonFlag): Promise<number> {
  const cwd = process.cwd();
  const onCheck = (name: string, doing: string): void => warn(oneLine(`Trying the check ${name}: ${doing}`, 200));
  const { result: diagnoses, stopped } = await stoppable((signal) =>
    examine(findProjectRoot(cwd), { cwd, signal, onCheck }),
  );
  if (stopped) return EXIT_STOPPED;
  show(flags, doctorJson(diagnoses), doctorDocument(diagnoses));
  return isReady(diagnoses) ? 0 : EXIT_USAGE;
}
