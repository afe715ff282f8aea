import { expect, it } from 'vitest';
import { development, SOURCE, testFile } from '../support/calculator.ts';
import { writeFiles } from '../support/project.ts';
import { calculator, NODE_TEST, pipeline } from '../support/runs.ts';

const LIVE = ['w8Kq2Zx7', 'Lm4Rt9Vb3Nc6'].join('');
const [GIVEN, MADE_UP] = ['q7Zk2Lm9Xw4R', 'Hy5Jd1Fg8Tn3'].map((part) => `ghp_${part.repeat(3)}`);

it('tells no agent a secret that a check printed or an agent repeated, and keeps the keys that the work is about', async () => {
  const prints = testFile('', { prints: "assert.fail('Got ' + require('node:fs').readFileSync('.env'));" });
  const handoff = development({ known_risks: [`It needs ${LIVE}`, `It may accept ${MADE_UP}`] });
  const rehearsal = calculator(
    `${NODE_TEST}${pipeline('implementation', 'testing')}settings: { max_rework_cycles: 0 }\n`,
    { implementation: () => ({ write: { ...SOURCE, 'test/double.test.js': prints }, submit: { handoff } }) },
    { '.gitignore': '.env\n' },
  );
  writeFiles(rehearsal.root, { '.env': `PAY=${LIVE}\n` });
  await rehearsal.start(`Refuse ${GIVEN}`);

  const told = rehearsal.requests.map(({ message }) => message).join('\n');
  for (const kept of ['Got PAY=[redacted]', 'It needs [redacted]', `Refuse ${GIVEN}`, `It may accept ${MADE_UP}`])
    expect(told).toContain(kept);
  expect(told).not.toContain(LIVE.slice(0, 8));
});
