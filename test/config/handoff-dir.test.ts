import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readHandoffDir } from '../../src/config/handoff-dir.ts';
import { loadPlan } from '../../src/config/plan.ts';
import { folderWith, scratchFolder } from '../support/project.ts';
import { type Content, config, refusal, utf16 } from './load.ts';

const DEFAULT = '.neuralrelay/handoffs';
const moved = (folder: string) => `settings:\n  handoff_dir: ${folder}\n`;

describe('commands that show runs look where a run writes', () => {
  it.each<[Content, string]>([
    ['', DEFAULT],
    [moved(`"${DEFAULT}" # as always`), DEFAULT],
    [moved(`${DEFAULT}#2`), `${DEFAULT}#2`],
    [moved(''), DEFAULT],
    ['settings:\n  # handoff_dir: old\n  token_tracking: no # not handoff_dir: old\n', DEFAULT],
    [moved('./out\\runs/'), 'out/runs'],
    [moved('“runs”'), 'runs'],
    [moved('\n    runs'), 'runs'],
    [utf16(moved('runs')), 'runs'],
    ['{ "settings": { "handoff_dir": "runs", "token_tracking": true } }', 'runs'],
  ])('with %j', async (text, folder) => {
    const root = folderWith(config(text));
    expect(await readHandoffDir(root)).toBe(folder);
    expect(loadPlan({ root, cwd: root }).settings.handoffDir).toBe(folder);
  });

  it.each([
    ['an unknown key', config(`aproval: 1\n${moved('runs')}`), 'runs'],
    ['broken YAML', config(`pipeline: [\n${moved('runs')}`), 'runs'],
    ['a tab', config('settings:\n\thandoff_dir: runs\n'), 'runs'],
    ['a second config', { ...config(moved('runs')), 'neuralrelay.yml': '' }, 'runs'],
    ['bytes that are no text', { ...config(Buffer.from([0, 200])), [`${DEFAULT}/.keep`]: '' }, DEFAULT],
  ])('in spite of %s', async (_, files, folder) => {
    expect(await readHandoffDir(folderWith(files))).toBe(folder);
  });
});

describe('handoff_dir stays a folder of its own in the project', () => {
  it.each([
    ['../runs', 'is outside the project'],
    ['a/../../runs', 'is outside the project'],
    ['/runs', 'is outside the project'],
    ['~/runs', 'is outside the project'],
    ['C:\\runs', 'is outside the project'],
    ['.', 'is the project itself'],
    ['a/..', 'is the project itself'],
    ['.GIT/runs', "is in git's own folder"],
    ['to-git/runs', "is in git's own folder"],
    ['outside/runs', 'leaves the project through a symbolic link'],
    ['broken/runs', 'goes through a broken symbolic link'],
    ['src/a.js/runs', 'has a file in its way'],
    ['src', 'already holds other files'],
  ])('refuses %s', async (folder, fault) => {
    const root = folderWith({ ...config(moved(folder)), 'src/a.js': '', '.git/HEAD': '' });
    symlinkSync(scratchFolder(), join(root, 'outside'));
    symlinkSync(join(root, '.git'), join(root, 'to-git'));
    symlinkSync(join(scratchFolder(), 'gone'), join(root, 'broken'));
    expect(refusal(() => loadPlan({ root, cwd: root }))).toEqual([
      expect.stringContaining(`neuralrelay.yaml:2:16: handoff_dir: "${folder}" ${fault}.`),
    ]);
    await expect(readHandoffDir(root)).rejects.toThrow(fault);
  });

  it('takes a folder that already holds runs', () => {
    const root = folderWith({ ...config(moved('runs')), 'runs/20260101-120000/a.json': '', 'runs/notes.txt': '' });
    expect(loadPlan({ root, cwd: root }).settings.handoffDir).toBe('runs');
  });

  it('refuses a default folder that is a link to elsewhere', () => {
    const root = scratchFolder();
    symlinkSync(scratchFolder(), join(root, '.neuralrelay'));
    expect(refusal(() => loadPlan({ root, cwd: root }))[0]).toContain('leaves the project through a symbolic link');
  });
});
