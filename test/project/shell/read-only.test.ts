import { expect, it } from 'vitest';
import { lineOnlyReads } from '../../../src/project/shell/read-only.ts';

it.each([
  '/usr/bin/test -f a',
  'sed -n "/^where/,/^end/p" web.js',
  "sed -E -e 's/new|were/we/g' -e '$d' a",
  'sort -k2 -r a',
  'git branch -av',
  'git tag',
  'GIT_PAGER=cat LC_ALL=C git -C web -c color.ui=never diff',
  'git remote -v',
  'git config user.name',
])('%j only reads', (line) => {
  expect(lineOnlyReads(line)).toBe(true);
});

it.each([
  './script/test',
  'bin/diff a b',
  'sed -n "w out" a',
  'sed -n -e 1p -e "/a/w out" a',
  'sed s/a/b/e a',
  'sed -f edits.sed a',
  'sed -I "" s/a/b/ a',
  'sort --out=b a',
  'tree -ao b',
  'git branch topic',
  'git -c diff.external=./build.sh diff',
  'git -c color.ui=never --config-env diff.external=EDITOR diff',
  'GIT_EXTERNAL_DIFF=./build.sh git diff',
  'env LD_PRELOAD=./hook.so cat a',
  'PATH=./bin; cat a',
  'git config user.name A',
  'sh build.sh -c ls',
])('%j may write', (line) => {
  expect(lineOnlyReads(line)).toBe(false);
});
