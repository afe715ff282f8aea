import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { confine } from '../../../src/project/copy/confinement.ts';
import { folderWith, scratchFolder } from '../../support/project.ts';
import { ON_WINDOWS } from '../../support/tools.ts';

it.skipIf(ON_WINDOWS)(
  'spares the home that a command empties, and, where there is a sandbox, one that it names by its path',
  () => {
    const home = folderWith({ 'thesis.txt': '', 'notes.txt': '', '.tool/config': 'found\n' });
    vi.stubEnv('HOME', home);
    const top = join(folderWith({ 'project/a.js': '' }), 'project');
    const { variables, within } = confine(top, scratchFolder());
    const script = 'cat ~/.tool/config; rm -r "$HOME" a.js; rm "$0/notes.txt"';
    const [program, ...args] = [...within, 'sh', '-c', script, home];
    const { stdout } = spawnSync(program, args, { cwd: top, env: { ...process.env, ...variables }, encoding: 'utf8' });

    expect(stdout).toBe('found\n');
    expect(existsSync(join(top, 'a.js'))).toBe(false);
    expect(['thesis.txt', '.tool/config'].map((name) => existsSync(join(home, name)))).toEqual([true, true]);
    expect(existsSync(join(home, 'notes.txt'))).toBe(within.length > 0);
  },
);
