import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { cleanRuns } from '../../src/clean/clean.ts';
import { undoRun } from '../../src/engine/undo.ts';
import { chainMarkdown } from '../../src/views/chain/markdown.ts';
import { outcomeText } from '../../src/views/outcome.ts';
import { development, HONEST, PROJECT, SOURCE, TASK, testFile, UNIT_TEST } from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { contentsOf, git, repositoryWith, writeFiles } from '../support/project.ts';
import { rehearse } from '../support/rehearsal.ts';
import { openTheatre } from '../support/sealed.ts';

const PRECIOUS = { 'data/only.csv': 'the only copy\n', 'data/raw/b.csv': 'b\n', 'local.json': '{"mine":true}\n' };
const DEVELOPER = { name: 'implementation', agent: 'dev-agent' };
const HANDOFF = { handoff: development({ inline_requirements: ['double(2) returns 4'] }) };
const DATABASE = 'SQLite format 3\0';

function project(ignored = PRECIOUS, config = {}) {
  const tops = [...new Set(Object.keys(ignored).map((path) => `/${path.split('/')[0]}`))];
  const root = repositoryWith({
    ...PROJECT,
    '.gitignore': `${tops.join('\n')}\n`,
    'neuralrelay.yaml': JSON.stringify({ pipeline: [DEVELOPER], checks: 'none', ...config }),
  });
  writeFiles(root, ignored);
  return root;
}

function developer(root, run, write = {}) {
  return rehearse(root, {
    implementation: () => ({ write: { ...SOURCE, ...UNIT_TEST, ...write }, run, submit: HANDOFF }),
  });
}

const undo = (play, run) => undoRun(play.store, run.id, async () => true);
const text = (root, path) => fs.readFileSync(join(root, path), 'utf8');
const kept = (root, ...path) => join(root, '.git/neuralrelay/kept', ...path);
const copies = (root) => fs.readdirSync(kept(root, 'contents')).map((name) => text(kept(root, 'contents'), name));
const fates = (run) => run.losses.map(({ paths, change, by }) => `${paths.join(' ')} ${change} ${by}`).toSorted();

describe('with the real client', () => {
  it('reports what rm, cp, Write and a script destroy, to the user alone, and undo brings it back', async () => {
    const root = project({ ...PRECIOUS, 'notes.local': 'notes\n', 'keys/id': 'key\n', 'out/results.csv': '42\n' });
    writeFiles(root, { 'neuralrelay.yaml': null });
    git(root, 'commit', '--quiet', '--all', '--message=Use the defaults');
    fs.chmodSync(join(root, 'keys/id'), 0o600);
    fs.chmodSync(join(root, 'keys'), 0o700);
    const before = contentsOf(root);
    const theatre = await openTheatre(root, {
      ...HONEST,
      implementation: inTurn(
        { run: 'rm -rf data' },
        { run: 'cp package.json local.json' },
        { calls: [{ tool: 'Read', input: { file_path: join(root, 'notes.local') } }] },
        { write: { 'notes.local': 'the agent was here\n' } },
        { run: `node -e "fs.rmSync('keys', { recursive: true }); fs.writeFileSync('out/results.csv', '0')"` },
        HONEST.implementation,
      ),
    });
    const { stdout, code } = await theatre.cli('start', TASK);
    await theatre.api.close();

    expect(code).toBe(0);
    expect(stdout).toContain('data/only.csv, data/raw/b.csv: removed by implementation');
    expect(stdout).toContain('out/results.csv: overwritten by implementation');
    expect([text(root, 'notes.local'), fs.existsSync(join(root, 'data'))]).toEqual(['the agent was here\n', false]);
    const shown = JSON.parse((await theatre.cli('status', '--json')).stdout);
    const lost = shown.ignored_files.find(({ folder }) => folder === 'data/');
    expect(text(root, `${lost.earlier}data/only.csv`)).toBe('the only copy\n');
    const posted = (await theatre.cli('chain', '--markdown', '--diff')).stdout;
    for (const said of [posted, JSON.stringify(shown.files_changed), ...theatre.cues.map(({ brief }) => brief)])
      expect(said).not.toMatch(/only\.csv|local\.json|results\.csv/);

    expect((await theatre.cli('undo', '--yes')).code).toBe(0);
    expect(contentsOf(root)).toEqual(before);
    expect(fs.statSync(join(root, 'keys')).mode & 0o777).toBe(0o700);
  });
});

describe('what is kept', () => {
  it('brings back a nested repository with its unpushed commit, and the ignored files in one', async () => {
    const root = project({ 'vendor/readme': 'clones\n' });
    for (const folder of ['vendor/thing', 'tools']) {
      writeFiles(root, { [`${folder}/a.txt`]: 'a\n', [`${folder}/.gitignore`]: 'own\n', [`${folder}/own`]: 'own\n' });
      git(join(root, folder), 'init', '--quiet', '--initial-branch=node_modules');
      git(join(root, folder), 'add', '.');
      git(join(root, folder), 'commit', '--quiet', '--message=Unpushed');
    }
    const play = developer(root, 'rm -rf vendor/thing tools');
    await undo(play, await play.start(TASK));

    for (const folder of ['vendor/thing', 'tools']) {
      expect(git(join(root, folder), 'log', '--format=%s')).toBe('Unpushed\n');
      expect(git(join(root, folder), 'status', '--short', '--ignored')).toBe('!! own\n');
      expect(git(join(root, folder), 'fsck')).toBe('');
    }
  });

  it('keeps links, empty folders, large files, odd names and times, and says many files in one line', async () => {
    const many = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`data/many/${at}`, `${at}`]));
    const root = project({ ...many, 'data/large': Buffer.alloc(5e6, 'x'), 'data/a\nb *é': 'odd', 'data/none': '' });
    const notText = Buffer.concat([Buffer.from(`${root}/data/`), Buffer.of(0xff)]);
    execSync('mkdir data/empty; ln -s ../nowhere data/link; mkfifo data/pipe; touch -d 2001-01-01 data/none', {
      cwd: root,
    });
    const list = () =>
      execSync('ls -lRb --time-style=+%Y data | grep -v "^[pdt]"; cksum data/large', { cwd: root, encoding: 'utf8' });
    fs.writeFileSync(notText, 'bytes');
    const before = list();
    const play = developer(root, 'rm -rf data');
    const run = await play.start(TASK);
    expect(outcomeText(run)).toContain('305 files in data/: removed by implementation');
    await undo(play, run);
    expect(list()).toBe(before);
  });

  it('copies nothing that can be rebuilt, each content once, for the user alone, and lets go of old versions', async () => {
    const rebuildable = ['node_modules/a/i.js', 'dist/a.js', 'env/pyvenv.cfg', 'data/__pycache__/a.pyc', 'big/a.bin'];
    const precious = ['.env', 'out/results.csv', 'data/dist/a', 'terraform.tfstate', 'tmp/draft', 'big/labels/a'];
    const root = project(Object.fromEntries([...rebuildable, ...precious].map((path) => [path, path])), {
      settings: { files: { generated: ['big/**'], source: ['big/labels/**'] } },
    });
    writeFiles(root, { 'data/same': '.env' });
    await developer(root).start(TASK);
    expect(copies(root).toSorted()).toEqual(precious.toSorted());
    expect(fs.statSync(kept(root)).mode & 0o777).toBe(0o700);

    writeFiles(root, { 'tmp/draft': 'newer' });
    await developer(root).start(TASK);
    expect(copies(root).toSorted()).toEqual([...precious.filter((path) => path !== 'tmp/draft'), 'newer'].toSorted());
  });

  it('refuses too much before anything is spent, and says what is largest and what to do', async () => {
    const root = project();
    fs.truncateSync(join(root, 'data/only.csv'), 6e9);
    const play = developer(root);
    await expect(play.start(TASK)).rejects.toThrow(
      /the limit is 5\.0 GB.*\n {2}data\/ {2}6\.0 GB, 2 files.*--worktree.*generated: \["data\/\*\*"\]/s,
    );
    expect(play.requests).toEqual([]);
    expect((await play.start(TASK, { worktree: {} })).status).toBe('passed');
    expect(fs.existsSync(kept(root, 'contents'))).toBe(false);
  });

  it('refuses a crowd of files that are too much together, of which it first weighs only a sample', async () => {
    const root = project(Object.fromEntries(Array.from({ length: 2500 }, (_, at) => [`data/${at}`, ''])));
    for (const name of fs.readdirSync(join(root, 'data'))) fs.truncateSync(join(root, 'data', name), 3e6);
    await expect(developer(root).start(TASK)).rejects.toThrow('data/  7.5 GB, 2500 files');
  });

  it('pauses where that comes about during the run, and goes on once there is less', async () => {
    const root = project();
    const play = developer(root, 'truncate -s 6G data/huge');
    const paused = await play.start(TASK);
    expect([paused.status, paused.reason.code]).toEqual(['paused', 'too_much_to_keep']);
    writeFiles(root, { 'data/huge': null });
    expect((await play.resume(paused)).status).toBe('passed');
  });
});

describe('who destroys it', () => {
  it("undoes what an agent's test does when the engine runs the checks", async () => {
    const root = project(PRECIOUS, { checks: { test: 'node --test' } });
    const before = contentsOf(root);
    const wipes = "fs.rmSync('data', { recursive: true, force: true });\nfs.writeFileSync('local.json', '{}');";
    const play = developer(root, undefined, {
      'test/wipes.test.js': testFile("const fs = require('node:fs');", { wipes }),
    });
    const run = await play.start(TASK);
    expect(fates(run)).toEqual(['data/only.csv data/raw/b.csv removed checks', 'local.json overwritten checks']);
    await undo(play, run);
    expect(contentsOf(root)).toEqual(before);
  });

  it('undoes what a stage that was handed out removes, although another run came between', async () => {
    const root = project(PRECIOUS, { pipeline: [{ ...DEVELOPER, runner: 'external' }] });
    const before = contentsOf(root);
    const play = developer(root);
    const paused = await play.start(TASK);
    writeFiles(root, { ...SOURCE, ...UNIT_TEST, data: null });
    await play.start('Something else');
    await cleanRuns(play.store, { before: Date.now(), dryRun: false });
    const run = await play.resume(paused, { submission: { value: HANDOFF } });
    expect(fates(run)).toEqual(['data/only.csv data/raw/b.csv removed agent']);
    await undo(play, run);
    expect(contentsOf(root)).toEqual(before);
  });

  it("undoes what is removed from the user's tree through a link in a worktree", async () => {
    const root = project(PRECIOUS, { settings: { worktree_setup: 'ln -s "$NEURALRELAY_PROJECT/data" data' } });
    const before = contentsOf(root);
    const play = developer(root, 'rm -rf data/raw');
    const run = await play.start(TASK, { worktree: {} });
    expect(fates(run)).toEqual(['data/raw/b.csv removed agent']);
    await undo(play, run);
    expect(contentsOf(root)).toEqual(before);
  });

  it("leaves the user's and their server's changes, even those made during a command, and says where the earlier ones are", async () => {
    const root = project({ ...PRECIOUS, 'dev.log': 'one\n', 'dev.db': `${DATABASE}one`, '.env': 'A=1\n' });
    const theirs = { 'dev.log': 'one\ntwo\n', 'dev.db': `${DATABASE}two`, '.env': 'A=2\n' };
    // The command only waits for someone else, who writes the files while it runs.
    const someone = join(root, '..', `someone-${Date.now()}`);
    fs.mkdirSync(someone);
    writeFiles(someone, theirs);
    process.env.SOMEONE = `cp -r ${someone}/. .`;
    const play = developer(root, 'rm -rf data; cp package.json local.json; sh -c "$SOMEONE"');
    const run = await play.start(TASK);
    writeFiles(root, { 'local.json': 'mended by hand\n' });
    const { ignored } = (await undo(play, run)).plan;

    expect(contentsOf(root)).toMatchObject({ 'data/only.csv': expect.stringContaining('the only copy') });
    for (const [path, content] of Object.entries(theirs)) expect(text(root, path)).toBe(content);
    expect(text(root, 'local.json')).toBe('mended by hand\n');
    const earlier = ignored.left.flatMap((loss) => loss.paths.map((path) => [path, text(root, loss.earlier + path)]));
    expect(Object.fromEntries(earlier)).toEqual({
      '.env': 'A=1\n',
      'dev.db': `${DATABASE}one`,
      'local.json': PRECIOUS['local.json'],
    });

    await undoRun(play.store, run.id, async () => true, ['local.json']);
    expect([text(root, 'local.json'), text(root, '.env')]).toEqual([PRECIOUS['local.json'], 'A=2\n']);
    expect(text(kept(root, 'runs', run.id, 'replaced'), 'local.json')).toBe('mended by hand\n');
  });

  it('keeps what the user saves between two calls, and says nothing of what the agent made itself', async () => {
    const root = project({ ...PRECIOUS, 'tmp/mine': 'mine\n' });
    const theatre = await openTheatre(root, {
      implementation: inTurn(
        { run: 'echo probe > tmp/probe' },
        () => {
          writeFiles(root, { 'data/new.csv': 'just saved\n', 'data/only.csv': 'just edited\n' });
          return { run: 'rm -r tmp/probe data' };
        },
        { write: { ...SOURCE, ...UNIT_TEST }, submit: HANDOFF },
      ),
    });
    const { stdout } = await theatre.cli('start', TASK);
    await theatre.cli('undo', '--yes');
    await theatre.api.close();
    expect(stdout).not.toContain('tmp/probe');
    expect([text(root, 'data/new.csv'), text(root, 'data/only.csv')]).toEqual(['just saved\n', 'just edited\n']);
    expect(fs.readdirSync(join(root, 'tmp'))).toEqual(['mine']);
  });

  it('undoes a run that changed nothing else, and writes through no link', async () => {
    const root = project();
    const before = contentsOf(root);
    const elsewhere = `${root}-elsewhere`;
    const run = `mv data ${elsewhere}; ln -s ${elsewhere} data; echo later > data/only.csv`;
    const play = rehearse(root, { implementation: () => ({ run, fault: { kind: 'billing', message: 'No credit.' } }) });
    const failed = await play.start(TASK);
    expect(outcomeText(failed)).toContain(`undo ${failed.id}`);
    expect(await chainMarkdown(failed, play.store, 1e6)).not.toContain('only.csv');
    await undo(play, failed);
    expect(contentsOf(root)).toEqual(before);
    expect(text(elsewhere, 'only.csv')).toBe('later\n');
  });
});

describe('clean', () => {
  it('frees the copies, but not the only one of what an agent destroyed', async () => {
    const root = project();
    const play = developer(root, 'rm -rf data');
    const run = await play.start(TASK);
    git(root, 'add', '.');
    git(root, 'commit', '--quiet', '--message=Take the work');
    const clean = () => cleanRuns(play.store, { before: Date.now(), dryRun: false });

    const { ignored } = await clean();
    expect(copies(root)).toEqual([]);
    const [loss] = ignored.onlyCopies[0].losses;
    expect(text(root, `${loss.earlier}data/only.csv`)).toBe('the only copy\n');

    fs.cpSync(join(root, loss.earlier), root, { recursive: true });
    expect((await clean()).ignored.onlyCopies).toEqual([]);
    expect(fs.existsSync(kept(root, 'runs', run.id))).toBe(false);
  });
});
