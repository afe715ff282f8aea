// The last step of `plan`. It comes before the event that ends the run, and can be done twice.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { stringify } from 'yaml';
import { attachedAt, attachmentsOf } from '../chain/attachments.ts';
import { plannedBy } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { isPresent } from '../project/paths.ts';
import type { Planned } from '../protocol/planned.ts';
import { errorCode, errorMessage, orUndefined, UserError } from '../support/errors.ts';
import { oneLine, printable, unbroken } from '../support/text.ts';

/** That file if there is none, else "plan-2.yaml" for "plan.yaml", and so on. */
export function unusedName(file: string, serial = 1): string {
  const { dir, name, ext } = parse(file);
  const next = serial === 1 ? file : join(dir, `${name.replace(/-\d{1,2}$/, '')}-${serial}${ext}`);
  return isPresent(next) ? unusedName(file, serial + 1) : next;
}

export function writePlanFile(run: Run): void {
  const [file, planned] = [run.plan.output, plannedBy(run)];
  if (file === undefined || planned === undefined) return;
  const text = batchText(run, planned);
  try {
    writeFileSync(file, text, { flag: 'wx' });
  } catch (error) {
    if (orUndefined(() => readFileSync(file, 'utf8')) === text) return;
    const cause =
      errorCode(error) === 'EEXIST'
        ? 'another file has that name now. Move that away'
        : `${errorMessage(error)}. Put that right`;
    throw new UserError(`The plan is kept, but ${oneLine(file)} was not written: ${cause}, and resume at no cost.`);
  }
}

/** The goal and the constraints are in every step, since a step's agents see no other. */
function batchText(run: Run, { goal, constraints, steps }: Planned): string {
  const whole = [
    steps.length > 1 && `This is one step towards a goal, and is to do only the above. The goal: ${unbroken(goal)}`,
    constraints.length > 0 && ['Constraints:', ...constraints.map((one) => `- ${unbroken(one)}`)].join('\n'),
  ];
  const attach = attachmentsOf(run).map((one) => attachedAt(run, one));
  const entries = steps.map(({ name, after, task }) => ({
    name,
    ...(after.length > 0 && { after }),
    ...(attach.length > 0 && { attach }),
    task: `${[printable(task).trim(), ...whole].filter(Boolean).join('\n\n')}\n`,
  }));
  const heading = `# Planned by NeuralRelay run ${run.id}. Read it and edit it: agents take each task as your own words.\n`;
  return [heading, ...entries.map((entry) => stringify([entry], { blockQuote: 'literal', lineWidth: 0 }))].join('\n');
}
