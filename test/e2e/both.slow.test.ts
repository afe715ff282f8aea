// The `both` command, as an agent types it in each real client.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { namesIn } from '../../src/project/paths.ts';
import { processesOf } from '../lifecycle/support/observe.ts';
import { headless, latestRun } from '../plugin/claude.ts';
import { LACKS_FENCE } from '../runners/contract/bounds.ts';
import { ADD, PROJECT, testFile } from '../support/calculator.ts';
import { inTurn, type Move } from '../support/cast.ts';
import { type Files, folderWith, git, repositoryWith, writeFiles } from '../support/project.ts';
import { NO_CHECKS, pipeline } from '../support/runs.ts';
import { launchCli, openTheatre, type Theatre } from '../support/sealed.ts';
import { LACKS_CODEX, openCodexTheatre } from '../support/sealed-codex.ts';
import { lacks } from '../support/tools.ts';

const CONFIG = { 'neuralrelay.yaml': pipeline('implementation') + NO_CHECKS };
const CHANGED = 'exports.add = (a, b) => Math.abs(a) + b;';
const EDIT = { run: `echo '${CHANGED}' > src/add.js` };
const add = (a: number): string => `both node -p "require('./src/add.js').add(${a}, 1)"`;
const DIFFERS = '== base: exit 0\n-1\n== change: exit 0\n3';
const GIVE_UP = { submit: { blocked: { reason: 'Nothing more is needed for this trial.' } } };

const copiesOf = ({ env }: Pick<Theatre, 'env'>): string[] =>
  namesIn(join(env.HOME ?? '', '.local/share/neuralrelay/copies')).filter((name) => !name.startsWith('standing-'));

async function theatreFor(root: string, moves: (string | Move)[]): Promise<Theatre> {
  const player = inTurn(...moves.map((move) => (typeof move === 'string' ? { run: move } : move)), GIVE_UP);
  const theatre = await openTheatre(root, { implementation: player, testing: player });
  theatre.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup');
  onTestFinished(() => theatre.api.close());
  return theatre;
}

/** `said` is what each move got in answer. */
async function play(root: string, moves: (string | Move)[], args = ['start', 'Change add'], settings = {}) {
  const theatre = await theatreFor(root, moves);
  writeFiles(theatre.env.CLAUDE_CONFIG_DIR ?? '', { 'settings.json': JSON.stringify(settings) });
  const { stdout, stderr } = await theatre.cli(...args, '--json');
  if (theatre.cues.length <= moves.length) throw new Error(stderr);
  expect(copiesOf(theatre)).toEqual([]);
  return { ...theatre, run: JSON.parse(stdout), said: theatre.cues.slice(1).map(({ message }) => message.trim()) };
}

const project = (files: Files = PROJECT): string => repositoryWith({ ...files, ...CONFIG });

describe('both', () => {
  it('runs snippets, scripts and new tests on each side, and leaves no trace', async () => {
    const root = project();
    const test = testFile(ADD, { 'adds a negative': 'assert.equal(add(-2, 1), -1);' });
    const { said, run, cues } = await play(root, [
      add(-2),
      `${EDIT.run} && ${add(-2)}`,
      add(2),
      `cd src && both node <<'E'\nconsole.log(require('${root}/src/add.js').add(-2, 1), process.cwd())\nE`,
      `cat > test/new.test.js <<'E'\n${test}\nE\nboth node --test test/new.test.js`,
      'both npm test -- test/add.test.js',
      `echo "console.log(require('./src/add.js').add(-2, 1) + 'ms')" > try.js; both node try.js; rm try.js`,
      `both node -e "for (let n = 99; n > -2; n--) console.log(n, require('./src/add.js').add(n, 1))"`,
      `${add(-2)} | both node -p "fs.readFileSync(0).length"`,
    ]);
    expect(cues[0]?.brief).toContain('Put `both` before a command');
    expect(said.slice(0, 4)).toEqual([
      '== same on base and change: exit 0\n-1\n== No source differs from the base.',
      DIFFERS,
      '== same on base and change: exit 0\n3',
      `== base: exit 0\n-1 ${root}/src\n== change: exit 0\n3 ${root}/src`,
    ]);
    expect(said[4]).toMatch(/^Exit code 1\n== base \(-\): exit 0; change \(\+\): exit 1.*3 == -1/s);
    expect(said[5]).toMatch(/^== same on base and change: exit 0\n.*adds two numbers/s);
    expect(said[6]).toBe("== base: exit 0\n-1ms\n== change: exit 0\n3ms\n== Both sides have today's try.js.");
    expect(said[7]).toMatch(/where they differ\n 1 2\n 0 1\n--1 0\n\+-1 2$/);
    expect(said[8]).toBe(`== same on base and change: exit 0\n${DIFFERS.length + 1}`);
    expect(run.denials).toEqual([]);
    expect(git(root, 'status', '--short', '--', ':!.neuralrelay')).toBe(' M src/add.js\n?? test/new.test.js\n');
  });

  it.each(['checks', 'shell', ...(LACKS_FENCE || lacks('socat') ? [] : ['sandbox'])])(
    "works under %s, and keeps the user's deny rules and ours",
    async (level) => {
      const root = project({ ...PROJECT, 'no.js': "fs.writeFileSync('ran', '')", 'private.txt': 'Not for agents.' });
      const refused = ['both node no.js', 'both cat private.txt', 'both git stash', 'both npm install left-pad'];
      const settings = { permissions: { deny: ['Bash(node no.js:*)', 'Read(private.txt)'] } };
      const args = ['start', 'Change add', '--permissions', level];
      const { said, run } = await play(root, [EDIT, add(-2), ...refused], args, settings);
      expect(said[1]).toBe(DIFFERS);
      expect(run.denials.map(({ subject }) => subject)).toEqual(refused);
      expect(said[5]).toContain('Run it without `both`');
    },
  );

  it.skipIf(LACKS_FENCE)("keeps the base's side out of the working tree, and behind the fence", async () => {
    const root = project();
    const write = (path: string): string =>
      `try { fs.appendFileSync(${path}, 'x'); console.log('yes') } catch { console.log('no') }`;
    const hidden = `'${root.slice(0, 9)}' + '${root.slice(9)}/mark'`;
    const { said } = await play(root, [EDIT, `both node -e "${write(hidden)}; ${write("os.homedir() + '/mark'")}"`]);
    expect(said[1]).toBe('== base: exit 0\nno\nno\n== change: exit 0\nyes\nno');
  });

  it("gives no result for the base where that would have today's source", async () => {
    const root = project({ ...PROJECT, '.gitignore': '*.node\n' });
    const script = join(folderWith({ 'try.js': `require('${root}/src/add.js')` }), 'try.js');
    const moves = [EDIT, `both node ${script}`, `cd / && both node -p 1`, `touch src/add.node; ${add(2)}`];
    const { said } = await play(root, moves, ['start', 'Change add', '--permissions', 'shell']);
    expect(said.slice(1, 4).map((text) => text.split('\n').slice(0, 2))).toEqual(
      [
        `${script} has the working tree's full path in it`,
        'the command starts outside the project',
        'src/add.node was built from the changed source',
      ].map((reason) => [`== base: no result, since ${reason}`, '== change: exit 0']),
    );
  });

  it("builds the base's own source, with the installed packages", async () => {
    const scripts = { build: `node -e "require('copier')"` };
    const root = project({
      ...PROJECT,
      '.gitignore': 'dist\nnode_modules\n',
      'package.json': JSON.stringify({ scripts }),
    });
    writeFiles(root, { 'node_modules/copier/index.js': "require('fs').cpSync('src', 'dist', { recursive: true })" });
    const { said } = await play(root, [EDIT, 'npm run build', add(-2).replace('src', 'dist')]);
    expect(said[2]).toBe(`${DIFFERS}\n== Only the base was built: after an edit, run \`npm run build\` first.`);
  });

  it('works in a worktree', async () => {
    const { said } = await play(project(), [EDIT, add(-2)], ['start', 'Change add', '--worktree']);
    expect(said[1]).toBe(DIFFERS);
  });

  it("compares with a given change's base", async () => {
    const root = repositoryWith({ ...PROJECT, 'neuralrelay.yaml': pipeline('implementation', 'testing', 'review') });
    git(root, 'switch', '--quiet', '--create', 'feature');
    writeFiles(root, { 'src/add.js': CHANGED });
    git(root, 'commit', '--quiet', '--all', '--message=Change add');
    const { said, cues } = await play(root, [add(-2)], ['verify', '--review']);
    expect(cues[0]?.brief).toContain('Put `both` before a command');
    expect(said[0]).toBe(DIFFERS);
  });

  it('leaves no copy and no process when the engine is killed', async () => {
    const root = project();
    const theatre = await theatreFor(root, [
      EDIT,
      `both node -e "fs.writeFileSync('began', ''); setInterval(() => {}, 99)"`,
    ]);
    const { child } = theatre.launch('start', 'Change add');
    await vi.waitFor(() => expect(existsSync(join(root, 'began'))).toBe(true), 60_000);
    expect(copiesOf(theatre)).not.toEqual([]);
    child.kill('SIGKILL');
    await vi.waitFor(() => expect([copiesOf(theatre), processesOf(theatre)]).toEqual([[], []]), 30_000);
  });

  it.skipIf(lacks('python3'))("imports the base's Python through an editable install", async () => {
    const test =
      'import unittest, calc\nclass T(unittest.TestCase):\n    def test_it(self): self.assertEqual(calc.n, 2)\n';
    const root = project({ 'src/calc.py': 'n = 1\n', '.gitignore': '.venv\n__pycache__\n' });
    execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: root });
    const [version] = readdirSync(join(root, '.venv/lib'));
    writeFiles(root, { [`.venv/lib/${version}/site-packages/calc.pth`]: `${root}/src\n` });
    const { said } = await play(root, [
      { write: { 'test_calc.py': test }, run: "echo 'n = 2' > src/calc.py" },
      'both .venv/bin/python -c "import calc; print(calc.n)"',
      'source .venv/bin/activate && both python -m unittest',
    ]);
    expect(said[1]).toBe('== base: exit 0\n1\n== change: exit 0\n2');
    expect(said[2]).toMatch(/^== base: exit 1\n.*1 != 2.*== change: exit 0\n.*OK$/s);
  });

  it.skipIf(lacks('go'))('runs a new Go test on each side', { timeout: 300_000 }, async () => {
    const test =
      'package calc\nimport "testing"\nfunc TestOld(t *testing.T) {}\nfunc TestNew(t *testing.T) { if N != 2 { t.Fatal(N) } }\n';
    const root = project({ 'go.mod': 'module calc\n\ngo 1.20\n', 'calc.go': 'package calc\nconst N = 1\n' });
    const { said } = await play(root, [
      { write: { 'calc_test.go': test }, run: "sed -i 's/1/2/' calc.go" },
      'both go test ./... -run TestNew',
      'both go test ./... -v -run TestOld',
    ]);
    expect(said[1]).toMatch(/^== base: exit 1\n--- FAIL: TestNew.*== change: exit 0\nok/s);
    expect(said[2]).toMatch(/^== same on base and change: exit 0\n/);
  });

  it.skipIf(lacks('cargo'))("runs today's inline Rust tests on the base's source", async () => {
    const manifest = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n';
    const root = project({
      'Cargo.toml': manifest,
      'src/lib.rs': 'pub const N: u8 = 1;\n',
      '.gitignore': 'target\nCargo.lock\n',
    });
    const tests = '#[test]\nfn is_new() { assert_eq!(super::N, 2) }\n#[test]\nfn is_old() {}';
    const { said } = await play(root, [
      `cat > src/lib.rs <<'E'\npub const N: u8 = 2;\n#[cfg(test)]\nmod tests {\n${tests}\n}\nE`,
      'both cargo test is_new',
      'both cargo test is_old',
    ]);
    expect(said[1]).toMatch(/^== base \(-\): exit 101; change \(\+\): exit 0.*left: 1/s);
    expect(said[2]).toMatch(/^== same on base and change: exit 0\n/);
  });

  it("works in the user's session, whose deny rules hold", async () => {
    const theatre = await theatreFor(project(), [EDIT, add(-2), 'both node src/add.js']);
    const args = ['--settings', JSON.stringify({ permissions: { deny: ['Bash(node src/add.js)'] } })];
    await headless(theatre, '/neuralrelay start --runner session Change add', { args });
    expect(theatre.cues[2]?.message.trim()).toBe(DIFFERS);
    expect((await latestRun(theatre)).denials).toMatchObject([{ subject: 'both node src/add.js' }]);
  });

  it.skipIf(LACKS_CODEX).each(['checks', 'sandbox'])('works in Codex, under %s', async (level) => {
    const root = project();
    const theatre = await openCodexTheatre(root, { implementation: inTurn(EDIT, { run: add(-2) }, GIVE_UP) });
    onTestFinished(() => theatre.api.close());
    const args = ['start', 'Change add', '--runner', 'codex', '--permissions', level];
    await launchCli(args, { cwd: root, env: theatre.env }).finished;
    expect(theatre.cues[2]?.message).toContain(DIFFERS);
  });
});
