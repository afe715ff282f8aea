// Measures the team server on SQLite and on a scratch PostgreSQL, with invented runs. Build first.
// Usage: npx tsx bench/team/run.ts [--small 10000] [--large 100000] [--projects 10] [--days 365] [--rounds 9]
//                                  [--pushers 50] [--runs-each 40] [--only sqlite|postgres]
import { availableParallelism, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { startPostgres } from '../../test/support/postgres.ts';
import { sqliteFile } from '../../test/team/server/servers.ts';
import { inRounds, median, spread, type Target } from '../overhead/figures.ts';
import { crashTrial } from './crash.ts';
import { type FilledServer, filledServer } from './overview.ts';

const MOST_RATIO = 10;

const { values } = parseArgs({
  options: {
    small: { type: 'string', default: '10000' },
    large: { type: 'string', default: '100000' },
    projects: { type: 'string', default: '10' },
    days: { type: 'string', default: '365' },
    rounds: { type: 'string', default: '9' },
    pushers: { type: 'string', default: '50' },
    'runs-each': { type: 'string', default: '40' },
    only: { type: 'string' },
  },
});
if (![undefined, 'sqlite', 'postgres'].includes(values.only)) throw new Error('--only takes sqlite or postgres.');

function size(flag: keyof typeof values): number {
  if (!/^[1-9]\d*$/.test(values[flag] ?? '')) throw new Error(`--${flag} takes a whole number above 0.`);
  return Number(values[flag]);
}

const overviews: Record<string, Record<string, number>> = {};
const crashes: Record<string, object> = {};
const targets: Target[] = [];

async function measureOverview(name: string, newDatabase: () => Promise<string>): Promise<void> {
  const servers: (FilledServer & { runs: number })[] = [];
  try {
    for (const runs of [size('small'), size('large')]) {
      const history = { runs, projects: size('projects'), days: size('days') };
      servers.push({ runs, ...(await filledServer(await newDatabase(), history)) });
    }
    const times = servers.map((): number[] => []);
    await inRounds(size('rounds'), async () => {
      for (const [index, server] of servers.entries()) times[index]?.push(await server.timeOverview());
    });
    for (const [index, { runs, pushMs, ...server }] of servers.entries()) {
      overviews[`${name}, ${runs} runs`] = {
        ...spread(times[index] ?? []),
        'search ms': Math.round(median(await inRounds(size('rounds'), () => server.timeSearch()))),
        'pushed a second': Math.round((runs / pushMs) * 1000),
      };
    }
    const [small = [], large = []] = times;
    const what = `${name}, overview of ${size('large')} runs against ${size('small')}`;
    targets.push({ name: what, value: median(large) / median(small), limit: MOST_RATIO });
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}

async function measure(name: string, newDatabase: () => Promise<string>): Promise<void> {
  await measureOverview(name, newDatabase);
  const crash = await crashTrial(await newDatabase(), { pushers: size('pushers'), runsEach: size('runs-each') });
  if (crash.failedPushes === 0) throw new Error('The kill interrupted no push. Raise --runs-each.');
  crashes[name] = crash;
  targets.push(
    { name: `${name}, runs lost or doubled`, value: crash.lost + crash.doubled, limit: 0 },
    { name: `${name}, wrong overviews after the kill`, value: Number(!crash.overviewIsExact), limit: 0 },
  );
}

if (values.only !== 'postgres') await measure('SQLite', async () => sqliteFile());
if (values.only !== 'sqlite') {
  const cluster = await startPostgres({ durable: true });
  await measure('PostgreSQL', () => cluster.createDatabase()).finally(() => cluster.remove());
}

console.log(`The overview of ${size('projects')} projects over ${size('days')} days, through HTTP:`);
console.table(overviews);
console.log(`${size('pushers')} pushers at once, in one process, and a server killed half way:`);
console.table(crashes);
for (const { name, value, limit } of targets) {
  console.log(
    `${(value <= limit ? 'met' : 'missed').padEnd(8)}${name}: ${Number(value.toFixed(2))} (at most ${limit})`,
  );
}
console.log(`\n${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1)}, Node ${process.version}.`);
process.exitCode = targets.every(({ value, limit }) => value <= limit) ? 0 : 1;
