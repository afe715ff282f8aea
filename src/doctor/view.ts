// What `init` and `doctor` say.

import type { Check } from '../protocol/plan.ts';
import { count, oneLine } from '../support/text.ts';
import { checkText, MARKS, outputBlocks } from '../views/evidence.ts';
import { list, nextSection, paragraph, remark, section, suggest, toned } from '../views/layout/compose.ts';
import type { Document, Suggestion } from '../views/layout/document.ts';
import { type Diagnosis, isReady } from './diagnosis.ts';

const STATE_MARKS = { ok: MARKS.good, warning: MARKS.warn, problem: MARKS.bad };

const NO_CHECKS = 'No checks were found. Name your test command under "checks:", or no claim can be verified.';

const start = (): Suggestion => suggest('start "TASK"', 'run a task');

export function initDocument(file: string, checks: readonly Check[]): Document {
  const found = checks.length > 0 ? list(checks.map(checkText), 'Checks found') : [remark('warn', NO_CHECKS)];
  return [
    ...section(`Wrote ${oneLine(file)}`, found),
    ...nextSection([suggest('doctor', 'check the set-up; spends nothing'), start()]),
  ];
}

export function doctorDocument(diagnoses: readonly Diagnosis[]): Document {
  const items = diagnoses.map(({ state, topic, message }) => ({
    mark: STATE_MARKS[state],
    text: [toned('strong', topic), `: ${message}`],
  }));
  const problems = diagnoses.filter(({ state }) => state === 'problem');
  const warnings = diagnoses.filter(({ state }) => state === 'warning');
  const remedies = [...problems, ...warnings].flatMap((one) => remedyOf(one) ?? []);
  const ready = isReady(diagnoses);
  const verdict = ready
    ? toned('good', 'Ready to run.')
    : toned('bad', `${count(problems.length, 'problem')} would stop a run.`);
  return [
    { blocks: list(items) },
    ...diagnoses.flatMap(({ topic, output }) => section(`The last lines of ${topic}`, outputBlocks(output))),
    { blocks: [paragraph(verdict)] },
    ...nextSection([...new Map([...remedies, ...(ready ? [start()] : [])].map((one) => [one.command, one])).values()]),
  ];
}

export function doctorJson(diagnoses: readonly Diagnosis[]): Record<string, unknown> {
  return {
    ok: isReady(diagnoses),
    diagnoses: diagnoses.map((diagnosis) => {
      const { topic, state, message, output } = diagnosis;
      return { topic, state, message, output, next: remedyOf(diagnosis)?.command ?? null };
    }),
  };
}

function remedyOf({ state, remedy }: Diagnosis): Suggestion | undefined {
  return remedy ?? (state === 'problem' ? suggest('doctor', 'look again, once that is put right') : undefined);
}
