import { expect, it } from 'vitest';
import { blocking, measureChange, PROJECT } from '../measurer/project.ts';

const suiteWith = (cleanUp: string) => ({
  'db.test.js': `const { after, describe, it } = require('node:test');
    describe('db', () => { after(() => require('./db.js').close()); it('reads', () => {}); });`,
  'db.js': `exports.close = () => { ${cleanUp} };`,
});
const LEAK = `throw new Error('leak');`;

it('blocks on a hook that begins to fail, and does not call one gone that is mended', async () => {
  const broken = await measureChange({ ...PROJECT, ...suiteWith('') }, suiteWith(LEAK));
  expect(blocking(broken)).toEqual(['test_newly_failing db.test.js::db']);
  expect(blocking(await measureChange({ ...PROJECT, ...suiteWith(LEAK) }, suiteWith('')))).toEqual([]);
});
