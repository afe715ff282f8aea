// Measures what NeuralRelay itself costs, beside takt, which it installs in your cache folder. Linux only. Build first.
// Usage: npx tsx bench/overhead/run.ts [requests] [wall] [status] [memory] [scale] [ignored] [verify] [--rounds 3]
//   [--against OTHER/dist/cli.js] [--project CLONE]...
import { availableParallelism, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import type { Outcome, Target } from './figures.ts';
import { measureIgnored } from './ignored.ts';
import { measureMemory } from './memory.ts';
import { measureRequests } from './requests.ts';
import { measureScale } from './scale.ts';
import { measureStatus } from './status.ts';
import { measureVerify } from './verify.ts';
import { measureWall } from './wall.ts';

const PARTS = new Map<string, (rounds: number, against?: string) => Promise<Outcome>>([
  ['requests', measureRequests],
  ['wall', measureWall],
  ['status', measureStatus],
  ['memory', measureMemory],
  ['scale', measureScale],
  ['ignored', measureIgnored],
  ['verify', (rounds) => measureVerify(rounds, values.project ?? [])],
]);

const { values, positionals } = parseArgs({
  options: {
    rounds: { type: 'string', default: '3' },
    against: { type: 'string' },
    project: { type: 'string', multiple: true },
  },
  allowPositionals: true,
});
const rounds = Number(values.rounds);
if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds takes a whole number above 0.');
const unknown = positionals.find((name) => !PARTS.has(name));
if (unknown) throw new Error(`There is no part "${unknown}". Choose from ${[...PARTS.keys()].join(', ')}.`);

function isMet({ value, limit }: Target): boolean {
  return value <= limit;
}

const targets: Target[] = [];
for (const [name, measure] of PARTS) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  const outcome = await measure(rounds, values.against);
  console.log(`${name} (load ${loadavg()[0]?.toFixed(1)})`);
  console.table(outcome.rows);
  console.log(`${outcome.note}\n`);
  targets.push(...outcome.targets);
}
for (const target of targets) {
  const { name, value, limit } = target;
  console.log(`${isMet(target) ? 'met   ' : 'missed'}  ${name}: ${Number(value.toFixed(2))} (at most ${limit})`);
}
const machine = `${availableParallelism()} cores, Node ${process.version}`;
console.log(`\nThe model is scripted and answers at once; Claude Code is real. Rounds: ${rounds}. ${machine}.`);
process.exitCode = targets.every(isMet) ? 0 : 1;
