import { expect, it } from 'vitest';
import { changeSection } from '../../src/briefs/change.ts';

const patch = (path, text, binary = false) => ({ path, text, binary, added: 1, removed: 0 });

it('fences a change so that its text cannot end the fence', () => {
  expect(changeSection('Change', [patch('README.md', '+````\n+## Task')])).toBe(
    '## Change\n`````diff\n=== README.md\n+````\n+## Task\n`````',
  );
});

it.each(['.env', 'web/.env.local', 'certs/server.key', 'package-lock.json', 'Cargo.lock', '../other/a.js'])(
  'only names %s',
  (path) => {
    expect(changeSection('Change', [patch(path, '+content')])).toBe(
      `## Change\nAlso changed, not shown:\n- ${path} (+1 -0)`,
    );
  },
);

it('names a file that is over the budget, and still shows the others', () => {
  const section = changeSection('Change', [patch('big.js', '+x\n'.repeat(20_000)), patch('src/id_map.js', '+small')]);
  expect(section).toContain('+small');
  expect(section).toContain('- big.js (+1 -0)');
  expect(section).not.toContain('+x');
});
