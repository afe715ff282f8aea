import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { filesToAttach } from '../../src/config/attachments.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { folderWith } from '../support/project.ts';
import { ON_WINDOWS } from '../support/tools.ts';

const SHOT = 'Screenshot 2026-03-01 at 9.41.07\u202fAM.png';

function given(text: (home: string) => string, flags?: string[]) {
  const home = folderWith({ [SHOT]: 'x', 'ci.log': 'x', 'b.JPG': 'x', empty: '', big: 'x', 'app/logo.png': 'x' });
  truncateSync(join(home, 'big'), LIMITS.attachmentBytes + 1);
  const root = join(home, 'app');
  const { attach, unreadable } = filesToAttach({ text: text(home), flags, cwd: root, root });
  const short = (paths: string[]) => paths.map((path) => path.slice(home.length + 1));
  return [short(attach), short(unreadable)];
}

it.each<[string, (home: string) => string, string[], string[]]>([
  ['in quotes', (home) => `It's wrong, see '${home}/${SHOT}'.`, [SHOT], []],
  ['at the end of a sentence', () => 'As in (../b.JPG).', ['b.JPG'], []],
  ['in the project', (home) => `Shrink ${home}/app/logo.png`, [], []],
  ['not there', (home) => `Write ${home}/new.png and serve /api/users`, [], []],
  ['no image', (home) => `Append to ${home}/ci.log`, [], ['ci.log']],
])('a file that the text names: %s', (_, text, attach, unreadable) => {
  expect(given(text)).toEqual([attach, unreadable]);
});

// A terminal there puts quotes round a path, and escapes nothing.
it.skipIf(ON_WINDOWS)('a file that is dragged into the text goes along', () => {
  expect(given((home) => `Match ${home}/${SHOT.replaceAll(' ', '\\ ')} please`)).toEqual([[SHOT], []]);
});

it('--attach takes any file, once', () => {
  expect(given((home) => `See ${home}/ci.log`, ['../ci.log', '../ci.log'])).toEqual([['ci.log'], []]);
});

it.each([
  ['../gone.log', /gone\.log cannot be attached: there is no such file/],
  ['..', /it is a folder/],
  ['../empty', /it is empty/],
  ['../big', /over the limit of 20 MB/],
])('refuses %s', (flag, message) => {
  expect(() => given(() => '', [flag])).toThrow(message);
});
