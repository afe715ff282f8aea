import { describe, expect, it } from 'vitest';
import { lineOnlyReads } from '../../../src/project/shell/read-only.ts';
import { rulingOn } from '../../../src/runners/policy/approvals.ts';
import { commandRefusal } from '../../../src/runners/policy/refusals.ts';
import type { Policy } from '../../../src/runners/runner.ts';
import { folderWith } from '../../support/project.ts';
import { WRITER as ANY_WRITER } from '../contract/harness.ts';

const root = folderWith({
  'package.json': JSON.stringify({ scripts: { lint: 'eslint .', fix: 'prettier --write .' } }),
  'node_modules/.bin/vitest': '',
});
const isAllowed = (line, scope) => rulingOn(line, scope).allowed;
const policy: Policy = {
  ...ANY_WRITER,
  checkCommands: ['npm test', 'npx vitest', 'pnpm run lint', '.venv/bin/python -m pytest'],
  allow: ['Bash(make build)', 'pnpm add', 'pnpm run publish'],
};
const WRITER = { root, policy };
const READER = { root, policy: { ...policy, writes: false } };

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
    'cross-env CI=1 git push',
    'ls\n\\git push',
    'cat <<E; git push\ntext\nE',
    'cat <<E && git push\ntext\nE',
    'cat <<E\n$(git push)\nE',
    'ls | xargs -I % git checkout -- %',
    'find . -exec git checkout {} +',
    'timeout -s KILL 30 git stash',
    'bash <<EOF\ngit stash\nEOF',
    'git config user.name x',
    'git apply --index fix.patch',
    'cat <<EOF > a\ntext\nEOF\ngit restore a',
  ])('may not run as %j', (line) => {
    expect(commandRefusal(line, WRITER)).toMatch(/^git \S+ is not allowed/);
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
    expect(commandRefusal(line, WRITER)).toBeUndefined();
  });
});

describe('a stage that only reads', () => {
  it.each([
    'cat a | grep -n b 2>&1',
    'find . -name "*.js" 2>/dev/null',
    'sed -n 1,9p a',
    '[[ 2 > 1 ]]',
    'uniq -c a',
    'for f in a b; do wc -l $f; done',
  ])('may run %j', (line) => {
    expect([lineOnlyReads(line), commandRefusal(line, READER)]).toEqual([true, undefined]);
  });

  it.each([
    'echo x > a',
    'sed -i s/a/b/ a',
    'find . -delete',
    'sort -o a b',
    'uniq a b',
    'git grep -Ovim a',
    'node -e 1',
    'pnpm fix',
    'npm install zod',
    'cat <<E\n`touch a`\nE',
    'rm a',
    'npm test > out',
    'ls $(touch a)',
    'npm testify',
    'constructor',
  ])('may not run %j', (line) => {
    expect(commandRefusal(line, READER)).toMatch(/only reads/);
  });

  it.each(['cd pkg && npm test -- a.test.js | tail', 'pytest -q', 'pnpm lint', 'pnpm exec vitest run'])(
    'may run the check %j',
    (line) => {
      expect([commandRefusal(line, READER), isAllowed(line, READER)]).toEqual([undefined, true]);
    },
  );
});

it.each([
  ['cd web && npm test && npm run e2e -- --prod', 'npm run e2e -- --prod'],
  ['pnpm --filter core run deploy', 'pnpm --filter core run deploy'],
  ['CI=1 API=local npm test | tail', 'API=local npm test'],
  ['psql -c "select 1"', 'psql -c select 1'],
  ['psql -c "select * from a"', undefined],
  ['cat ../notes.txt', undefined],
])('suggests for %j the entry %j, which allows it', (line, rule) => {
  expect(rulingOn(line, WRITER)).toEqual({ allowed: false, rule, reason: expect.stringContaining('You may run') });
  expect(isAllowed(line, { root, policy: { ...policy, allow: rule ? [rule] : [] } })).toBe(rule !== undefined);
});

describe('a stage that writes', () => {
  it.each([
    'npm test -- "a b" test/*.js',
    'cd ROOT && npm test 2>&1 | tail -n 20',
    'pnpm run lint >/dev/null; make build\ngit -C ROOT status --short',
    'npm test || exit 1',
    'npm test | grep -E "a|b" | tail -3; echo "exit $?"',
    'npm test > out.txt 2>&1',
    'CI=1 PYTHONPATH=src timeout 60 npm test',
    'pnpm exec vitest run a.test.ts',
    'yarn vitest',
    './node_modules/.bin/vitest run',
    'pnpm lint',
    'git grep -n double | head',
    'grep -rn /api/users src && sed -n "/^class/,/^}/p" a.js',
    'npm test | tail; echo "exit ${PIPESTATUS[0]}"',
    "sed -i 's/a/b/g' a.js && npm test | tee out.txt",
    'find src -name "*.js" | xargs grep -l double',
    'find src -exec grep -l double {} +',
    'cd src && cat ../package.json > copy.json',
    'python -m pytest tests/test_a.py',
    'ROOT/.venv/bin/pytest -k "a or b"',
    'source .venv/bin/activate && pytest',
    `grep -rnE 'with(out)?Base$' --include=* src | sed -n '1,9p;20,$p' | sort -u`,
    'mkdir -p a/b && mv c a/b && rm -r a',
  ])('may run %j unasked', (line) => expect(isAllowed(line.replace('ROOT', root), WRITER)).toBe(true));

  it.each([
    '',
    'npm tests',
    'make build all',
    'node -e 1 < ../notes.txt',
    'if true; then npm publish; fi',
    'npm test && npm publish',
    'npm test\nnpm publish',
    'npm test $(npm publish)',
    'npm test "`npm publish`"',
    'npm test &',
    'npm test > ../out.txt',
    'npm test > .git/config',
    'npm test | tail ../notes.txt',
    'cd .. && npm test',
    'cd; npm test',
    'sudo npm test',
    'PATH=bin npm test',
    'NODE_OPTIONS=--inspect npm test',
    'npx add',
    'pnpm publish',
    '../bin/pytest',
    './cat a',
    'cat .env; echo $?',
    'rm a; echo $?',
    'cat ~/notes.txt',
    'sed -n "w out" a',
    'sed -i "s/a/b/w ../out" a',
    'sed -i s/a/b/ ../a',
    'cat /etc/hosts',
    'uniq a b',
    'find . -delete',
    'git diff --output=a',
    'git -c core.pager=a log',
    'rm -r .',
    'rm -r .git',
    'rm *',
    'cp -t.git a',
    'cd .neuralrelay && rm a',
  ])('but not %j', (line) => expect(isAllowed(line, WRITER)).toBe(false));
});
