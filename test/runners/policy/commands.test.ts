import { describe, expect, it } from 'vitest';
import { allowEntryFor, isAllowed } from '../../../src/runners/policy/approvals.ts';
import { commandRefusal } from '../../../src/runners/policy/refusals.ts';
import type { Policy } from '../../../src/runners/runner.ts';
import { lineOnlyReads } from '../../../src/runners/shell/read-only.ts';
import { scratchFolder } from '../../support/project.ts';
import { WRITER as ANY_WRITER } from '../contract/harness.ts';

const root = scratchFolder();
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
    'for f in a b; do wc -l $f; done',
  ])('may run %j', (line) => {
    expect([lineOnlyReads(line), commandRefusal(line, READER)]).toEqual([true, undefined]);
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
    expect(commandRefusal(line, READER)).toMatch(/only reads/);
  });

  it.each(['cd pkg && npm test -- a.test.js | tail', 'pytest -q'])('may run the check %j', (line) => {
    expect([commandRefusal(line, READER), isAllowed(line, READER)]).toEqual([undefined, true]);
  });
});

it.each([
  ['npm install left-pad', 'npm install'],
  ['cd web && npm test && npm run build -- --prod', 'npm run build'],
  ['python -m pip list', 'python -m pip'],
  ['pnpm lint && pnpm exec tsc', 'pnpm exec tsc'],
  ['cat ../notes.txt', undefined],
])('suggests for %j the entry %j', (line, entry) => {
  expect(allowEntryFor(line, WRITER)).toBe(entry);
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
    'pnpm exec tsc',
    'uv run pytest',
    '../bin/pytest',
    './cat a',
    'cat .env; echo $?',
    'rm a; echo $?',
    'cat ~/notes.txt',
    'sed -n "w out" a',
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

  it('may not run pytest here, where the check runs it in a container', () => {
    const checkCommands = ['docker compose run app pytest'];
    expect(isAllowed('pytest', { root, policy: { ...policy, checkCommands } })).toBe(false);
  });
});
