import { describe, expect, it } from 'vitest';
import { areAlike } from '../../../src/evidence/both/report.ts';
import { hasBoth } from '../../../src/runners/both.ts';
import { rulingOn } from '../../../src/runners/policy/approvals.ts';
import { commandRefusal } from '../../../src/runners/policy/refusals.ts';
import { folderWith } from '../../support/project.ts';
import { READER, WRITER } from '../contract/harness.ts';

const root = folderWith({ 'package.json': JSON.stringify({ scripts: { test: 'node --test', ship: 'npm publish' } }) });

describe('both', () => {
  it.each([
    'node -e "console.log(1)"',
    "python3 <<'E'\nprint(1)\nE",
    'CI=1 timeout 5 npm test',
    'NODE_OPTIONS=--inspect npm test',
    'TZ=UTC node a.js',
    'make special',
    'npm run ship',
    'npx unknown-tool',
    'node no.js',
    'sh -c "git stash"',
    'rm neuralrelay.yaml',
    'cp a.js /etc/a.js',
    'cat /etc/passwd',
    'node $FILE',
  ])('is judged as the bare command is: %s', (line) => {
    for (const level of ['checks', 'sandbox', 'shell'] as const) {
      const deniedUses = ['Bash(node no.js:*)', 'Bash(TZ=UTC node:*)'];
      const scope = { root, policy: { ...WRITER, level, deniedUses, allow: ['make special'] } };
      const judged = (one: string) => [commandRefusal(one, scope), { ...rulingOn(one, scope), line: '' }];
      expect(judged(`both ${line}`)).toEqual(judged(line));
    }
  });

  it.each(['npm i zod', 'uv add httpx', 'python -m pip install httpx', 'go get example.invalid/a', 'cargo add serde'])(
    'refuses %s, even where any command may run',
    (line) => {
      const scope = { root, policy: { ...WRITER, level: 'shell' as const } };
      expect(commandRefusal(line, scope)).toBeUndefined();
      expect(commandRefusal(`both ${line}`, scope)).toContain('Run it without `both`');
    },
  );

  it('is not for a stage that only reads, has no shell, or is handed out', () => {
    const offers = [
      hasBoth(READER, 'claude'),
      hasBoth({ ...WRITER, tools: ['Edit'] }, 'claude'),
      hasBoth(WRITER, 'external'),
    ];
    expect(offers).toEqual([false, false, false]);
  });

  it("overlooks a test runner's timings, and nothing of a snippet's", () => {
    const [base, change] = [
      { ending: 'exit 0', output: 'a (5ms)' },
      { ending: 'exit 0', output: 'a (1.2s)' },
    ];
    expect([areAlike(base, change, true), areAlike(base, change, false)]).toEqual([true, false]);
    expect(areAlike(base, { ...base, ending: 'exit 1' }, true)).toBe(false);
  });
});
