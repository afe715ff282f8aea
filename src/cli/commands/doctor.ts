import { findProjectRoot } from '../../config/project-root.ts';
import { examine } from '../../engine/doctor/examine.ts';
import { oneLine } from '../../support/text.ts';
import { EXIT_USAGE } from '../exit-codes.ts';
import { print, printJson } from '../output.ts';
import { warn } from '../project.ts';
import { screenOf } from '../views/layout/screen.ts';
import { terminalText } from '../views/layout/terminal.ts';
import { doctorDocument, doctorJson } from '../views/setup.ts';

const EXIT_INTERRUPTED = 130;

export async function doctor(flags: { json?: boolean }): Promise<number> {
  const cwd = process.cwd();
  const stop = new AbortController();
  process.once('SIGINT', () => stop.abort());
  const examination = await examine({
    root: findProjectRoot(cwd),
    cwd,
    env: process.env,
    signal: stop.signal,
    onCheck: (name, doing) => warn(oneLine(`Trying the check ${name}: ${doing}`, 200)),
  });
  if (stop.signal.aborted) return EXIT_INTERRUPTED;
  if (flags.json) printJson(doctorJson(examination));
  else print(terminalText(doctorDocument(examination), screenOf(process.stdout)));
  return examination.ready ? 0 : EXIT_USAGE;
}
