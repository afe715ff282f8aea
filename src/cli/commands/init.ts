import { writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { configFiles, findProjectRoot } from '../../config/project-root.ts';
import { starterConfig } from '../../config/starter.ts';
import { initDocument } from '../../doctor/view.ts';
import { detectChecks } from '../../evidence/checks/detect.ts';
import { UserError } from '../../support/errors.ts';
import { hint, oneLine } from '../../support/text.ts';
import { checkJson } from '../../views/evidence.ts';
import { type JsonFlag, show } from '../output.ts';

export async function init({ template, ...flags }: JsonFlag & { template?: string }): Promise<void> {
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

  const json = { file, template: template ?? null, checks: checks.map(checkJson) };
  show(flags, json, initDocument(relative(process.cwd(), file), checks));
}
