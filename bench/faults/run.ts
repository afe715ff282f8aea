// Strikes real runs at random, resumes them, undoes them, and counts what was lost. Linux only. Build first.
// Usage: npx tsx bench/faults/run.ts [--runs 200] [--seed 1] [--jobs 2]
import { availableParallelism, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { CALM, drawPlot, type Plot } from './faults.ts';
import { type Outcome, runTrial } from './trial.ts';

const TARGET_MS = 5000;

type Trial = Outcome & { fault: string };

const { values } = parseArgs({
  options: {
    runs: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
    jobs: { type: 'string', default: '2' },
  },
});
const runs = Number(values.runs);
const jobs = Number(values.jobs);
if (![runs, jobs].every((amount) => Number.isInteger(amount) && amount > 0)) {
  throw new Error('--runs and --jobs take a whole number above 0.');
}

function harmless(outcome: Outcome): boolean {
  const { finished, paidTwice, usersFilesChanged, filesLost, processesLeft, filesRight, goneMs = 0 } = outcome;
  const harms = paidTwice + usersFilesChanged.length + filesLost.length + processesLeft.length;
  return finished && filesRight && harms === 0 && goneMs <= TARGET_MS;
}

const calm = await runTrial(CALM);
if (!harmless(calm) || calm.tokenError !== 0)
  throw new Error(`A run with no fault went wrong: ${JSON.stringify(calm)}`);

/** Draws again while the run outpaces its fault, unless it went wrong even so. */
async function struckTrial(serial: number): Promise<Trial> {
  for (let draw = 0; ; draw++) {
    const plot: Plot = drawPlot(`${values.seed} ${serial} ${draw}`, calm);
    const outcome = await runTrial(plot);
    if (!outcome.struck && harmless(outcome)) continue;
    const fault = plot.blow?.name ?? plot.outage?.name ?? '';
    const notable = !harmless(outcome) || outcome.tokenError !== 0 || outcome.lostInFlight > 0;
    console.error(`${serial + 1}/${runs} ${fault}${notable ? ` ${JSON.stringify({ plot, outcome })}` : ''}`);
    return { ...outcome, fault };
  }
}

function summary(group: readonly Trial[]): Record<string, number> {
  const sum = (of: (trial: Trial) => number | boolean): number => group.reduce((all, one) => all + Number(of(one)), 0);
  const times = group.flatMap((trial) => trial.goneMs ?? []);
  return {
    runs: group.length,
    finished: sum((trial) => trial.finished),
    'paid twice': sum((trial) => trial.paidTwice),
    'lost in flight': sum((trial) => trial.lostInFlight),
    'user files changed': sum((trial) => trial.usersFilesChanged.length),
    'lost after undo': sum((trial) => trial.filesLost.length),
    'processes left': sum((trial) => trial.processesLeft.length),
    'files right': sum((trial) => trial.filesRight),
    'tokens under': sum((trial) => trial.tokenError < 0),
    'tokens over': sum((trial) => trial.tokenError > 0),
    ...(times.length > 0 && { 'worst ms until gone': Math.round(Math.max(...times)) }),
  };
}

const trials: Trial[] = [];
const serials = Array.from({ length: runs }).keys();
const work = async (): Promise<void> => {
  for (const serial of serials) trials.push(await struckTrial(serial));
};
await Promise.all(Array.from({ length: jobs }, work));

const faults = [...new Set(trials.map((trial) => trial.fault))].toSorted();
const rows = faults.map((fault) => [fault, summary(trials.filter((trial) => trial.fault === fault))]);
console.table({ ...Object.fromEntries(rows), all: summary(trials) });
const machine = `${availableParallelism()} cores, load ${loadavg()[1]?.toFixed(1)}, Node ${process.version}`;
console.log(`Scripted model, seed ${values.seed}, ${jobs} at a time, ${machine}.`);
process.exitCode = trials.every(harmless) ? 0 : 1;
