import { execSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  linkSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { ownIdentity } from '../../../src/processes/identity.ts';
import { environmentAt } from '../../../src/project/copy/environment.ts';
import { homeOf } from '../../../src/project/copy/places.ts';
import { type Filling, openScratchCopy } from '../../../src/project/copy/scratch-copy.ts';
import { openRepository } from '../../../src/project/git/repository.ts';
import { contentsOf, type Files, git, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';
import { ON_WINDOWS } from '../../support/tools.ts';

const useDataFolder = (folder: string) => void vi.stubEnv('XDG_DATA_HOME', folder).stubEnv('LOCALAPPDATA', folder);

beforeEach(() => useDataFolder(scratchFolder()));
afterEach(() => vi.unstubAllEnvs());

const DEP = 'node_modules/dep/index.js';
const read = (root: string, path: string) => readFileSync(join(root, path), 'utf8');
const sh = (cwd: string, command: string) => execSync(command, { cwd, env: environmentAt(cwd), encoding: 'utf8' });

function project(tracked: Files = {}, ignored: Files = {}) {
  const root = repositoryWith({ '.gitignore': 'node_modules\ndata\n.env\n', 'src/a.js': 'a', ...tracked });
  writeFiles(root, { [DEP]: 'v1', ...ignored });
  return root;
}

async function copyOf(root: string) {
  const origin = await openRepository(root, { exclude: [] });
  const copy = await openScratchCopy(origin);
  const fill = async (more: Partial<Filling> = {}) =>
    copy.fill({ tree: await origin.snapshot(), ignored: await origin.ignored(), ...more });
  await fill();
  return { ...copy, fill };
}

describe.skipIf(ON_WINDOWS)('nothing that is done in a copy reaches the original', () => {
  it('when every file that can be reached from it is overwritten, through any link', async () => {
    const root = project({ 'packages/own/index.js': 'own' }, { 'data/db': 'rows', 'data/key': 'secret' });
    const alias = join(scratchFolder(), 'alias');
    symlinkSync(root, alias);
    symlinkSync(join(root, 'src'), join(root, 'committed'));
    git(root, 'add', '.');
    symlinkSync('../packages/own', join(root, 'node_modules/relative'));
    symlinkSync(join(root, 'packages/own'), join(root, 'node_modules/absolute'));
    symlinkSync(join(alias, 'packages/own'), join(root, 'node_modules/aliased'));
    symlinkSync('data/key', join(root, '.env'));
    const before = contentsOf(root);
    const [copy, other] = [await copyOf(root), await copyOf(root)];
    const otherBefore = contentsOf(other.root);
    sh(copy.root, `find -L . -type f -exec sh -c 'echo spoiled > "$0"' {} ';'`);
    expect(read(copy.root, 'node_modules/aliased/index.js')).toBe('spoiled\n');
    expect([contentsOf(root), contentsOf(other.root)]).toEqual([before, otherBefore]);
  });

  it('by a full path in a script, a package or a variable', async () => {
    const root = project();
    writeFiles(root, {
      'log.sh': `echo script >> ${root}/data/log`,
      'node_modules/tool/state.json': `${root}/data/log`,
      'data/log': '',
    });
    vi.stubEnv('DATABASE_URL', `sqlite://${root}/data/log`);
    const copy = await copyOf(root);
    sh(
      copy.root,
      'sh log.sh; echo tool >> $(cat node_modules/tool/state.json); echo url >> $(echo $DATABASE_URL | cut -c10-)',
    );
    expect([read(copy.root, 'data/log'), read(root, 'data/log')]).toEqual(['script\ntool\nurl\n', '']);
  });

  it("by a full path in a script above the project's folder, also from a copy of a copy", async () => {
    const top = project({ 'app/a.js': '' });
    writeFiles(top, { 'gen.sh': `echo made > ${top}/app/out` });
    const copy = await copyOf(join(top, 'app'));
    sh(copy.root, 'sh ../gen.sh');
    // As in a worktree, whose tracked files are left as they are.
    writeFiles(copy.top, { 'gen.sh': read(top, 'gen.sh'), 'app/out': null });
    git(copy.top, 'init');
    const inner = await copyOf(copy.root);
    sh(inner.root, 'sh ../gen.sh');
    expect([top, copy.top, inner.top].map((folder) => existsSync(join(folder, 'app/out')))).toEqual([
      false,
      false,
      true,
    ]);
  });

  it('where node_modules is a link to a folder elsewhere, which other links and variables name', async () => {
    const [root, elsewhere] = [repositoryWith({ 'app/a.js': '' }), scratchFolder()];
    writeFiles(elsewhere, { 'dep/index.js': 'v1' });
    writeFiles(root, { 'app/node_modules/.keep': '' });
    symlinkSync(elsewhere, join(root, 'node_modules'));
    symlinkSync(join(elsewhere, 'dep'), join(root, 'app/node_modules/dep'));
    vi.stubEnv('NODE_PATH', elsewhere);
    const copy = await copyOf(root);
    sh(copy.root, `printf a >> ${DEP}; printf b >> app/${DEP}; printf c >> $NODE_PATH/dep/index.js`);
    expect([read(root, DEP), read(copy.root, DEP)]).toEqual(['v1', 'v1abc']);
  });
});

describe('a copy that is used again', () => {
  it('has nothing of the last trial, and the files that were right are not written', async () => {
    const root = project({ 'gone.js': '' }, { 'node_modules/kept.js': '', 'node_modules/tool': '', 'data/db': 'rows' });
    const copy = await copyOf(root);
    const stamps = () => ['node_modules/kept.js', '.gitignore'].map((path) => statSync(join(copy.root, path)).ctimeMs);
    const [before, stamped] = [contentsOf(copy.root), stamps()];
    await copy.fill({
      replace: [
        { path: 'src/a.js', content: 'b' },
        { path: 'new/b.js', content: '' },
        { path: 'gone.js', content: null },
      ],
    });
    expect([read(copy.root, 'src/a.js'), existsSync(join(copy.root, 'gone.js'))]).toEqual(['b', false]);
    writeFiles(copy.root, { [DEP]: 'v2', 'node_modules/added.js': '', 'data/db': null, 'src/__pycache__/a.pyc': '' });
    chmodSync(join(copy.root, 'node_modules/tool'), 0o700);
    git(copy.root, 'init');
    git(join(copy.root, 'src'), 'init');
    await copy.fill();
    expect(existsSync(join(copy.root, 'src/.git'))).toBe(false);
    expect([contentsOf(copy.root), stamps(), existsSync(join(copy.root, '.git'))]).toEqual([before, stamped, false]);
  });

  it("keeps what Cargo built there, and does not take the user's", async () => {
    const copy = await copyOf(project({ '.gitignore': 'target\n' }, { 'target/.rustc_info.json': 'user' }));
    expect(existsSync(join(copy.root, 'target'))).toBe(false);
    writeFiles(copy.root, { 'target/.rustc_info.json': 'copy' });
    await copy.fill();
    expect(read(copy.root, 'target/.rustc_info.json')).toBe('copy');
  });

  it('loses the ignored files that the next trial is not to have', async () => {
    const copy = await copyOf(project({}, { 'data/built.js': '' }));
    expect(await copy.fill({ ignored: ['node_modules/'] })).toEqual(['node_modules/']);
    expect(existsSync(join(copy.root, 'data'))).toBe(false);
  });

  it.skipIf(ON_WINDOWS).each(['the original', 'the copy'])(
    'sees an upgrade in %s that keeps the size and the time',
    async (where) => {
      const root = project();
      const backdate = (folder: string) => utimesSync(join(folder, DEP), 1e6, 1e6);
      backdate(root);
      const copy = await copyOf(root);
      const upgraded = where === 'the copy' ? copy.root : root;
      sh(upgraded, `sleep 0.05; printf v2 > ${DEP}`);
      backdate(upgraded);
      await copy.fill();
      expect(read(copy.root, DEP)).toBe(read(root, DEP));
    },
  );

  it("takes back a file that an installer linked to its store, and so to the user's", async () => {
    const root = project();
    const copy = await copyOf(root);
    rmSync(join(copy.root, DEP));
    linkSync(join(root, DEP), join(copy.root, DEP));
    await copy.fill();
    writeFiles(copy.root, { [DEP]: 'spoiled' });
    expect(read(root, DEP)).toBe('v1');
  });
});

describe('when a copy is removed', () => {
  it('its packages, and nothing else, are kept for the next one, which mends them', async () => {
    const root = project({}, { '.env': 'SECRET', 'node_modules/kept.js': '' });
    writeFiles(root, { 'node_modules/.bin/tool': `${root}/node_modules/dep` });
    const first = await copyOf(root);
    const { ctimeMs } = statSync(join(first.root, 'node_modules/kept.js'));
    writeFiles(first.root, { [DEP]: 'spoiled' });
    await first.remove();
    expect(readdirSync(homeOf('copies'))).toEqual([]);
    expect(JSON.stringify(contentsOf(homeOf('packages')))).not.toContain('SECRET');

    const { root: second } = await copyOf(root);
    expect(statSync(join(second, 'node_modules/kept.js')).ctimeMs).toBe(ctimeMs);
    expect([read(second, DEP), read(second, 'node_modules/.bin/tool')]).toEqual(['v1', `${second}/node_modules/dep`]);
  });

  it('no more than four are kept', async () => {
    for (let projects = 0; projects < 6; projects += 1) await (await copyOf(project())).remove();
    expect(readdirSync(homeOf('packages'))).toHaveLength(4);
  });
});

it("removes a killed process's copies, and not those of one that lives", async () => {
  writeFiles(homeOf('copies'), {
    'neuralrelay-copy-dead/owner.json': JSON.stringify({ ...ownIdentity(), started: 'earlier' }),
    'neuralrelay-copy-live/owner.json': JSON.stringify(ownIdentity()),
  });
  await (await copyOf(project())).remove();
  expect(readdirSync(homeOf('copies'))).toEqual(['neuralrelay-copy-live']);
});

it('is made outside the project where the home folder is inside it', async () => {
  const root = project();
  useDataFolder(join(root, 'data'));
  const copy = await copyOf(root);
  await copy.remove();
  expect([copy.root.startsWith(root), existsSync(join(root, 'data'))]).toEqual([false, false]);
});
