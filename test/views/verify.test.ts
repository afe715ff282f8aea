import { beforeAll, describe, expect, it, vi } from 'vitest';
import { buildReport } from '../../src/analytics/report.ts';
import { summariseRun } from '../../src/analytics/summarise.ts';
import { tallyByDay } from '../../src/analytics/tally.ts';
import type { Run } from '../../src/chain/run.ts';
import type { ChainStore } from '../../src/chain/store.ts';
import { lineOfTest } from '../../src/evidence/places.ts';
import { verifyScreen } from '../../src/views/verify/document.ts';
import { annotationsOf, sarifOf, toPost, withoutCommands } from '../../src/views/verify/reports.ts';
import { ADD, testFile } from '../support/calculator.ts';
import { writeFiles } from '../support/project.ts';
import { calculator, NODE_TEST } from '../support/runs.ts';
import { aSummary } from '../support/summaries.ts';

const FILE = 'test/a, b%.test.js';
const TITLE = '::error::{0} [x](y) ##[group]';

describe('a change with much against it', () => {
  let run: Run;
  let store: ChainStore;
  beforeAll(async () => {
    const many = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`case ${at}`, 'assert.ok(0);']));
    const play = calculator(NODE_TEST);
    writeFiles(play.root, {
      'debug.log': 'x\n',
      [FILE]: testFile(ADD, {
        passes: 'assert.ok(1);',
        [TITLE]: "assert.fail('100% of\\n::stop-commands::x mZ8qL2vT9xW4rK7p');",
        ...many,
      }),
    });
    [run, store] = [await play.verify({ mutants: false }), play.store];
  });

  it('fits a small screen, with the place of the worst first', () => {
    const lines = verifyScreen(run, { width: 80, colour: false }, 24).split('\n');
    expect(lines.length).toBeLessThan(24);
    expect(lines.slice(3, 5)).toEqual(['Blocking (32)', `  ✗ ${FILE}:9 test newly failing: ${TITLE}`]);
    expect(lines).toContain('  NeuralRelay-Accept: debug.log -- REASON');
  });

  it('stays text in SARIF and in a log of GitHub Actions, and gives no secret away', async () => {
    vi.stubEnv('SHOP_API_KEY', 'mZ8qL2vT9xW4rK7p');
    const posted = await toPost(run, store);
    const sarif = JSON.parse(JSON.stringify(sarifOf(posted)));
    expect(sarif.runs[0].results.filter(({ level }: { level: string }) => level === 'error')).toHaveLength(32);
    expect(sarif.runs[0].results[0]).toMatchObject({
      ruleId: 'test_newly_failing',
      level: 'error',
      message: { text: expect.stringContaining('{{0}} [x] (y)') },
      locations: [
        { physicalLocation: { artifactLocation: { uri: 'test/a%2C%20b%25.test.js' }, region: { startLine: 9 } } },
      ],
    });
    const annotations = annotationsOf(posted);
    expect(annotations.filter((line) => line.startsWith('::error'))).toHaveLength(10);
    expect(annotations[0]).toMatch(
      /^::error file=test\/a%2C b%25\.test\.js,line=9,title=[^:,]+::[^\n]*100%25 of[^\n]*$/,
    );
    expect(JSON.stringify([sarif, annotations])).not.toContain('mZ8qL2vT9xW4rK7p');
    expect(withoutCommands(`  ${TITLE}`)).not.toMatch(/^\s*::|##\[/);
  });

  it('counts in no figure of the pipelines', () => {
    const alone = buildReport(tallyByDay([aSummary()]));
    const both = buildReport(tallyByDay([aSummary(), summariseRun(run)]));
    expect({ ...both, verifies: null }).toEqual(alone);
    expect(both.verifies).toMatchObject({ runs: 1, by_status: { needs_attention: 1 }, cost: null });
  });
});

it.each([
  ["describe('a', () => {\n  it('x', f);\n});\ndescribe('b', () => {\n  it('x', f);", 'b > x', 5],
  ['class TestA:\n    def test_one_more(s): pass\n    def test_one(s): pass', 'TestA > test_one[1 > 0]', 3],
  ['package a\n\nfunc TestAdd(t *testing.T) {', 'TestAdd > with_zero', 3],
  ['mod tests {\n    #[test]\n    fn adds() {', 'tests::adds', 3],
  ['nothing', 'a > b', undefined],
])('finds the line of a test in %j', (text, name, line) => {
  expect(lineOfTest(text, name)).toBe(line);
});
