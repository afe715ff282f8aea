// Measures `report` over few and many chain folders, without its cache and with it. Linux only. Build first.
// Usage: npx tsx bench/report/run.ts [--small 1000] [--large 10000] [--rounds 3]
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, loadavg } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Report } from '../../src/analytics/report.ts';
import { JOURNAL_FILE } from '../../src/chain/layout.ts';
import { DEFAULT_HANDOFF_DIR } from '../../src/config/project-root.ts';
import { copyChains, rehearseOriginals } from '../../test/support/chains.ts';
import { folderWith } from '../../test/support/project.ts';
import { CLI, sealedEnv } from '../../test/support/sealed.ts';
import { inRounds, median, spread, type Target } from '../overhead/figures.ts';

interface Sample {
  ms: number;
  peakMb: number;
}

const MOST_RATIO = 12;
const MOST_MB = 300;
const CACHES = ['cold', 'warm'] as const;
/** The process gives its own high-water mark as it ends, so no peak falls between two looks. */
const TELL_PEAK = `data:text/javascript,import { readFileSync, writeFileSync } from 'node:fs';
process.on('exit', () => writeFileSync('peak', /VmHWM:\\s*(\\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]));`;

const { values } = parseArgs({
  options: {
    small: { type: 'string', default: '1000' },
    large: { type: 'string', default: '10000' },
    rounds: { type: 'string', default: '3' },
  },
});

function wholeNumber(flag: keyof typeof values): number {
  const value = Number(values[flag]);
  if (!Number.isInteger(value) || value < 1) throw new Error(`--${flag} takes a whole number above 0.`);
  return value;
}

const sizes = { small: wholeNumber('small'), large: wholeNumber('large') };
const rounds = wholeNumber('rounds');
const originals = await rehearseOriginals();

function projectWith(runs: number): { root: string; runs: number } {
  const root = folderWith({ 'neuralrelay.yaml': '' });
  copyChains({ root, handoffDir: DEFAULT_HANDOFF_DIR }, originals, { runs, days: 365 });
  return { root, runs };
}

function measure({ root, runs }: { root: string; runs: number }): Record<(typeof CACHES)[number], Sample> {
  const once = (): Sample & { output: string } => {
    const started = performance.now();
    const args = ['--import', TELL_PEAK, CLI, 'report', '--json'];
    const output = execFileSync(process.execPath, args, { cwd: root, env: sealedEnv({}), encoding: 'utf8' });
    const ms = performance.now() - started;
    return { ms, peakMb: (Number(readFileSync(join(root, 'peak'), 'utf8')) * 1024) / 1e6, output };
  };
  rmSync(join(root, '.neuralrelay', 'cache'), { recursive: true, force: true });
  const [cold, warm] = [once(), once()];
  const counted = (JSON.parse(cold.output) as Report).runs;
  if (counted !== runs) throw new Error(`The report counts ${counted} of ${runs} runs.`);
  if (cold.output !== warm.output) throw new Error('The cache changed the report.');
  return { cold, warm };
}

const projects = { small: projectWith(sizes.small), large: projectWith(sizes.large) };
const results = await inRounds(rounds, async () => ({
  small: measure(projects.small),
  large: measure(projects.large),
}));

const rows: Record<string, Record<string, number>> = {};
const targets: Target[] = [];
for (const cache of CACHES) {
  const peakOf = (size: keyof typeof sizes): number => Math.max(...results.map((round) => round[size][cache].peakMb));
  for (const size of ['small', 'large'] as const) {
    const times = results.map((round) => round[size][cache].ms);
    rows[`${sizes[size]} runs, ${cache}`] = { ...spread(times), 'peak MB': Math.round(peakOf(size)) };
  }
  const ratio = median(results.map(({ small, large }) => large[cache].ms / small[cache].ms));
  targets.push(
    { name: `${cache}, time for ${sizes.large} runs against ${sizes.small}`, value: ratio, limit: MOST_RATIO },
    { name: `${cache}, peak MB for ${sizes.large} runs`, value: peakOf('large'), limit: MOST_MB },
  );
}

console.table(rows);
for (const { name, value, limit } of targets) {
  console.log(`${value <= limit ? 'met   ' : 'missed'}  ${name}: ${Number(value.toFixed(2))} (at most ${limit})`);
}
const journalKb = median(originals.map(({ folder }) => statSync(join(folder, JOURNAL_FILE)).size / 1000));
const machine = `${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1)}, Node ${process.version}`;
console.log(
  `\nThe journals are copies of ${originals.length} scripted runs, of about ${Math.round(journalKb)} KB each.`,
);
console.log(`Cold is without NeuralRelay's cache; the system's is warm throughout. Rounds: ${rounds}. ${machine}.`);
process.exitCode = targets.every(({ value, limit }) => value <= limit) ? 0 : 1;
