// What a copy of a real project costs, beside `cp -R` of its packages. Give the project's folder, or it takes this one.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { isInstalled } from '../../src/project/copy/ignored-files.ts';
import { openScratchCopy } from '../../src/project/copy/scratch-copy.ts';
import { removeSpares } from '../../src/project/copy/spares.ts';
import { openRepository } from '../../src/project/git/repository.ts';
import { scratchFolder } from '../../test/support/project.ts';
import { inRounds, median } from '../overhead/figures.ts';

const ROUNDS = 3;

const origin = await openRepository(resolve(process.argv[2] ?? '.'), { exclude: [] });
const packages = (await origin.ignored()).filter((path) => isInstalled(origin.root, path));
const filling = { tree: await origin.snapshot(), ignored: packages };
process.env.XDG_DATA_HOME = scratchFolder();

async function seconds(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

const rounds = await inRounds(ROUNDS, async () => {
  await removeSpares(origin.treeRoot);
  const target = scratchFolder();
  const plain = await seconds(() => execFileSync('cp', ['-R', '--parents', ...packages, target], { cwd: origin.root }));
  const copy = await openScratchCopy(origin);
  const first = await seconds(() => copy.fill(filling));
  const again = await seconds(() => copy.fill(filling));
  await copy.remove();
  const next = await openScratchCopy(origin);
  const fromSpare = await seconds(() => next.fill(filling));
  await next.remove();
  const entries = readdirSync(target, { recursive: true, withFileTypes: true }).length;
  execFileSync('rm', ['-rf', target]);
  return { entries, times: { 'cp -R': plain, 'first copy': first, 'a later copy': fromSpare, 'next trial': again } };
});

const rows = (['cp -R', 'first copy', 'a later copy', 'next trial'] as const).map((name) => [
  name,
  {
    seconds: median(rounds.map(({ times }) => times[name])).toFixed(2),
    'over cp -R': median(rounds.map(({ times }) => times[name] / times['cp -R'])).toFixed(2),
  },
]);
console.log(`${rounds[0]?.entries} files and folders of packages. Medians of ${ROUNDS} rounds.`);
console.table(Object.fromEntries(rows));
