// What `init` and `doctor` say.

import type { Check } from '../protocol/plan.ts';
import { hint } from '../support/hint.ts';
import { count, oneLine } from '../support/text.ts';
import { checkResult, MARKS, outputBlocks } from '../views/evidence.ts';
import {
  type Document,
  list,
  nextSection,
  paragraph,
  type Suggestion,
  section,
  toned,
} from '../views/layout/document.ts';
import type { Diagnosis, Examination } from './diagnosis.ts';

const STATE_MARKS = { ok: MARKS.good, warning: MARKS.warn, problem: MARKS.bad };

const start = (): Suggestion => ({ command: hint('start "TASK"'), why: 'run a task' });

export function initDocument(file: string, checks: readonly Check[]): Document {
  const found = checks.map(({ name, run, cwd }) => ({ text: `${name}: ${run}${cwd === '.' ? '' : ` (in ${cwd})`}` }));
  return [
    ...section(
      `Wrote ${oneLine(file)}`,
      found.length > 0
        ? list(found, 'Checks found')
        : [
            paragraph(
              toned(
                'warn',
                'No checks were found. Name your test command under "checks:", or no claim can be verified.',
              ),
            ),
          ],
    ),
    ...nextSection([{ command: hint('doctor'), why: 'check the set-up; spends nothing' }, start()]),
  ];
}

export function doctorDocument({ diagnoses, ready }: Examination): Document {
  const items = diagnoses.map((diagnosis) => ({
    mark: STATE_MARKS[diagnosis.state],
    text: [toned('strong', diagnosis.topic), `: ${messageOf(diagnosis)}`],
  }));
  const problems = diagnoses.filter(({ state }) => state === 'problem');
  const remedies = [...problems, ...diagnoses.filter(({ state }) => state === 'warning')].flatMap(
    (one) => remedyOf(one) ?? [],
  );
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

export function doctorJson({ diagnoses, ready }: Examination): Record<string, unknown> {
  return {
    ok: ready,
    diagnoses: diagnoses.map((diagnosis) => ({
      topic: diagnosis.topic,
      state: diagnosis.state,
      message: messageOf(diagnosis),
      output: diagnosis.output,
      next: remedyOf(diagnosis)?.command ?? null,
    })),
  };
}

function messageOf({ message, result }: Diagnosis): string {
  return result ? `${checkResult(result)} (${oneLine(result.check.run, 60)})${message && `. ${message}`}` : message;
}

function remedyOf({ remedy }: Diagnosis): Suggestion | undefined {
  return remedy && { command: 'own' in remedy ? hint(remedy.own) : remedy.shell, why: remedy.why };
}
