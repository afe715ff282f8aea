import fc from 'fast-check';
import { quote } from 'shell-quote';
import { describe, expect, it } from 'vitest';
import { allowEntryFor, forbidden, lineOnlyReads } from '../../../src/runners/shell/judge.ts';
import { splitCommands } from '../../../src/runners/shell/split.ts';

const WRITER = { writes: true, checkCommands: ['npm test'] };
const READER = { ...WRITER, writes: false };

describe('git', () => {
  it.each([
    'git commit -m x',
    'git -C sub -c a=b push',
    '/usr/bin/git stash',
    'npm test && git checkout .',
    'echo one\ngit reset --hard',
    'GIT_DIR=x timeout 5 git clean -fd',
    'bash -lc "cd a; git add ."',
    'echo "$(git stash pop)"',
    'echo `git rebase main`',
    'if true; then git ci; fi',
    'git ls-files | xargs git rm',
    'git branch -D old',
    'ls | xargs -I % git checkout -- %',
    'find . -exec git checkout {} +',
    'timeout -s KILL 30 git stash',
    'bash <<EOF\ngit stash\nEOF',
    'git config user.name x',
    'git apply --index fix.patch',
    'cat <<EOF > a\ntext\nEOF\ngit restore a',
  ])('may not run as %j', (line) => {
    expect(forbidden(line, WRITER)).toMatch(/^git \S+ is not allowed/);
  });

  it.each([
    'git status && git --no-pager diff HEAD -- src',
    'git stash list',
    'cat > a.sh <<\\END-OF\ngit commit\nEND-OF',
    'git branch -a',
    'git apply fix.patch',
    'grep -r "git commit" docs # git push',
    "echo '$(git push)'",
    "cat > notes.md <<'EOF'\ngit commit -m x\nEOF",
  ])('may run as %j', (line) => {
    expect(forbidden(line, WRITER)).toBeUndefined();
  });
});

describe('a stage that only reads', () => {
  it.each([
    'cat a | grep -n b 2>&1',
    'find . -name "*.js" 2>/dev/null',
    'sed -n 1,9p a',
    'for f in a b; do wc -l $f; done',
  ])('may run %j', (line) => {
    expect([lineOnlyReads(line), forbidden(line, READER)]).toEqual([true, undefined]);
  });

  it.each([
    'echo x > a',
    'sed -i s/a/b/ a',
    'find . -delete',
    'sort -o a b',
    'rm a',
    'npm test > out',
    'ls $(touch a)',
    'npm testify',
    'constructor',
  ])('may not run %j', (line) => {
    expect(forbidden(line, READER)).toMatch(/only reads/);
  });

  it('may run the checks', () => {
    expect(forbidden('cd pkg && npm test -- a.test.js | tail', READER)).toBeUndefined();
  });
});

it.each([
  ['npm install left-pad', 'npm install'],
  ['cd web && npm test && npm run build -- --prod', 'npm run build'],
  ['python -m pip list', 'python -m pip'],
  ['cat /etc/hostname', undefined],
])('suggests for %j the entry %j', (line, entry) => {
  expect(allowEntryFor(line, ['npm test'])).toBe(entry);
});

it('reads back any words that were quoted for a shell', () => {
  const word = fc.string({ unit: fc.constantFrom(...'ab \'"\\$`;|&<>()#*'.split('')), minLength: 1 });
  fc.assert(
    fc.property(fc.array(word, { maxLength: 4 }), (words) => {
      expect(splitCommands(quote(['run', ...words]))).toEqual([{ words: ['run', ...words], writesTo: [] }]);
    }),
    { seed: 11, numRuns: 500 },
  );
});
