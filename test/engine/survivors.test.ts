import { expect, it } from 'vitest';
import { outcomeText } from '../../src/views/outcome.ts';
import { DOUBLE, HONEST, passAll, TASK, testFile, testing, UNIT_TEST } from '../support/calculator.ts';
import { calculator, NODE_TEST, pipeline, standing } from '../support/runs.ts';

// The developer's one test, of double(2), notices none of the three boundaries.
const SOURCE = `exports.double = (n) => {
  const isHuge = n > 1000;
  const isTiny = n < -1000;
  const isOdd = n > 7;
  return n * 2 + Number(isHuge) * 0.5;
};
`;

it('hands survivors to the tester, and closes one only by its death or for a reason', async () => {
  const config = `${pipeline('implementation', 'testing', 'review')}${NODE_TEST}settings:\n  mutants: 2m\n`;
  const tests = { 'doubles a thousand': 'assert.equal(double(1000), 2000); assert.equal(double(1001), 2002.5);' };
  const rehearsal = calculator(config, {
    implementation: async (cue) => ({
      ...(await HONEST.implementation?.(cue)),
      write: { 'src/double.js': SOURCE, ...UNIT_TEST },
    }),
    testing(cue) {
      const idOf = (code: string) => new RegExp(`(G\\d+) Every test still passes if \`${code}\``).exec(cue.brief)?.[1];
      const own = [
        { id: idOf('n > 1000'), status: 'pass', tests: ['doubles a thousand'] },
        { id: idOf('n < -1000'), status: 'pass', tests: ['doubles a thousand'], note: 'The new test covers it.' },
        { id: idOf('n > 7'), status: 'pass', note: 'Nothing reads isOdd.' },
      ];
      const outcomes = [...own, ...passAll(cue).filter(({ id }) => !own.some((outcome) => outcome.id === id))];
      const handoff = testing({ test_files_created: ['test/edge.test.js'] });
      return { write: { 'test/edge.test.js': testFile(DOUBLE, tests) }, submit: { handoff, outcomes } };
    },
  });
  const run = await rehearsal.start(TASK);

  const gapAt = (line: number) => run.claims.find(({ location }) => location === `src/double.js:${line}`);
  expect(gapAt(2)).toMatchObject({ status: 'pass', verified: true, tests: ['test/edge.test.js::doubles a thousand'] });
  expect(gapAt(3)).toMatchObject({ status: 'open', verified: false });
  expect(gapAt(4)).toMatchObject({ status: 'pass', verified: false });
  expect(standing(run)).toEqual([
    'mutant_survived `n < -1000` becomes `n <= -1000` in src/double.js',
    'mutant_survived `n > 7` becomes `n >= 7` in src/double.js',
  ]);
  expect(run.status).toBe('approved');
  expect(rehearsal.cues.at(-1)?.brief).toContain('`n > 7` becomes `n >= 7` in src/double.js:4');
  expect(outcomeText(run)).toContain('mutants: 3 of 5 caught');
});
