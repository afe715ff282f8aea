// How the run page bears a diff of 5,000 lines, beside one of 500. It needs `chromium` on PATH.
import { projectAt } from '../../src/chain/known-projects.ts';
import { serveLocally } from '../../src/dashboard/local/serve.ts';
import { launchBrowser } from '../../test/support/chromium.ts';
import { scratchFolder, writeFiles } from '../../test/support/project.ts';
import { calculator, NODE_TEST } from '../../test/support/runs.ts';
import { inRounds, median } from '../overhead/figures.ts';

const ROUNDS = 5;
const SIZES = [500, 5000];
const FRAMES = 120;
const TYPED = 'Please give this a better name';

process.env.XDG_DATA_HOME = scratchFolder();

async function verified(lines: number): Promise<{ root: string; path: string }> {
  const play = calculator(NODE_TEST);
  const line = (_: unknown, at: number): string => `exports.scale${at} = (n) => n * ${at} + 'px'; // step ${at}\n`;
  writeFiles(play.root, { 'src/scales.js': Array.from({ length: lines }, line).join('') });
  const { id } = await play.verify({ mutants: false });
  return { root: play.root, path: `/projects/${projectAt(play.root).id}/runs/${id}` };
}

const runs: Awaited<ReturnType<typeof verified>>[] = [];
for (const size of SIZES) runs.push(await verified(size));
const server = await serveLocally({ port: 0, roots: runs.map(({ root }) => root), log: console.error });
const browser = await launchBrowser();

async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** In milliseconds. */
async function measure(path: string): Promise<Record<string, number>> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const opening = await timed(async () => {
    await page.goto(`${server.url}${path}?file=src/scales.js&line=1#key=${server.key}`);
    await page.waitForSelector('.line:focus-within');
  });
  await page.waitForSelector('.hljs-string');
  const scroll = `(async () => { for (let n = 0; n < ${FRAMES}; n++) { scrollBy(0, 70); await new Promise(requestAnimationFrame); } })()`;
  const scrolling = await timed(() => page.evaluate(scroll));
  await page.keyboard.press('Enter');
  const typing = await timed(async () => {
    for (const key of TYPED) {
      await page.keyboard.type(key);
      await page.evaluate('new Promise(requestAnimationFrame)');
    }
  });
  await page.close();
  return { opening, 'a frame of scrolling': scrolling / FRAMES, 'a key in a comment': typing / TYPED.length };
}

const rounds = await inRounds(ROUNDS, async () => {
  const sizes: Record<string, number>[] = [];
  for (const { path } of runs) sizes.push(await measure(path));
  return sizes;
});
await Promise.all([browser.close(), server.close()]);

const rows = Object.keys(rounds[0]?.[0] ?? {}).map((name) => {
  const pairs = rounds.map((sizes) => sizes.map((times) => times[name] ?? Number.NaN));
  const middle = (pick: (small: number, large: number) => number): string =>
    median(pairs.map(([small = 0, large = 0]) => pick(small, large))).toFixed(1);
  return [
    name,
    {
      '500 lines': middle((small) => small),
      '5,000 lines': middle((_, large) => large),
      ratio: middle((small, large) => large / small),
    },
  ];
});
console.log(`Milliseconds. Medians of ${ROUNDS} rounds.`);
console.table(Object.fromEntries(rows));
