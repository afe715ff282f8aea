import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { configFiles, findProjectRoot } from '../../config/project-root.ts';
import { starterConfig } from '../../config/starter.ts';
import { initDocument } from '../../doctor/view.ts';
import { detectChecks } from '../../evidence/checks/detect.ts';
import { UserError } from '../../support/errors.ts';
import { hint } from '../../support/hint.ts';
import { oneLine } from '../../support/text.ts';
import { screenOf } from '../../views/layout/screen.ts';
import { terminalText } from '../../views/layout/terminal.ts';
import { print, printJson } from '../output.ts';

export async function init({ template, json }: { template?: string; json?: boolean }): Promise<number> {
  const root = findProjectRoot(process.cwd());
  const [existing] = configFiles(root);
  if (existing !== undefined) {
    throw new UserError(
      `${oneLine(relative(process.cwd(), existing))} is already there, and is left as it is. ` +
        `Check it with \`${hint('doctor')}\`, or move it away to begin afresh.`,
    );
  }
  const file = join(root, 'neuralrelay.yaml');
  const checks = detectChecks(root);
  writeFileSync(file, starterConfig({ root, template, checks }), { flag: 'wx' });

  if (json)
    printJson({ file, template: template ?? null, checks: checks.map(({ name, run, cwd }) => ({ name, run, cwd })) });
  else print(terminalText(initDocument(relative(process.cwd(), file), checks), screenOf(process.stdout)));
  return 0;
}
