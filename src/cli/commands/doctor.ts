import { findProjectRoot } from '../../config/project-root.ts';
import { examine } from '../../doctor/examine.ts';
import { doctorDocument, doctorJson } from '../../doctor/view.ts';
import { oneLine } from '../../support/text.ts';
import { screenOf } from '../../views/layout/screen.ts';
import { terminalText } from '../../views/layout/terminal.ts';
import { EXIT_STOPPED, EXIT_USAGE } from '../exit-codes.ts';
import { print, printJson, warn } from '../output.ts';
import { stoppable } from '../stoppable.ts';

export async function doctor(flags: { json?: boolean }): Promise<number> {
  const cwd = process.cwd();
  const onCheck = (name: string, doing: string): void => warn(oneLine(`Trying the check ${name}: ${doing}`, 200));
  const { result: examination, stopped } = await stoppable((signal) =>
    examine({ root: findProjectRoot(cwd), cwd, env: process.env, signal, onCheck }),
  );
  if (stopped) return EXIT_STOPPED;
  if (flags.json) printJson(doctorJson(examination));
  else print(terminalText(doctorDocument(examination), screenOf(process.stdout)));
  return examination.ready ? 0 : EXIT_USAGE;
}
