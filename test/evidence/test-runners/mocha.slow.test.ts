import { describe, expect, it } from 'vitest';
import type { Files } from '../../support/project.ts';
import { toolSet } from '../../support/tools.ts';
import { statuses } from '../checks/running.ts';
import { projectOn } from './versions.ts';

const tools = toolSet('runners-newest');
const project = (files: Files) => projectOn(tools, { 'test/green.js': `it('green', () => {});`, ...files });
const HOOK = `describe('db', () => { before(() => { throw new Error('no db'); }); it('reads', () => {}); });`;

describe.skipIf(tools.isLacking)('Mocha', () => {
  it('passes no test in a dry run', async () => {
    expect(statuses(await project({}).run('mocha --dry-run'))).toEqual({ 'test/green.js::green': 'skipped' });
  });

  it.each(['mocha', 'mocha --parallel --jobs 2'])('says that a hook left tests out of %s', async (command) => {
    const { run } = project({ 'test/db.js': HOOK, 'test/twice.js': `it('twice', (done) => { done(); done(); });` });
    expect((await run(command)).incomplete).toContain('hook');
  });

  it('names a file that a worker could not load', async () => {
    const result = await project({ 'test/a.js': `require('./gone');` }).run('mocha --parallel --jobs 2');
    expect(result.unloaded).toEqual([{ file: 'test/a.js', message: expect.stringContaining('./gone') }]);
    expect(statuses(result)).toEqual({ 'test/green.js::green': 'passed' });
  });
});
