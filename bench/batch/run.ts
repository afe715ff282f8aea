// The same batch with one job and with several, through the real CLI, client and test runner. Linux only. Build first.
// Usage: npx tsx bench/batch/run.ts [--tasks 50] [--jobs 8] [--delay 20]
import { readFileSync } from 'node:fs';
import { availableParallelism, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { HONEST, PROJECT } from '../../test/support/calculator.ts';
import { git, repositoryWith } from '../../test/support/project.ts';
import { NODE_TEST, pipeline } from '../../test/support/runs.ts';
import { launchCli, openTheatre } from '../../test/support/sealed.ts';

const TARGET_RATIO = 5;
const TICKS_PER_SECOND = 100;

interface Summary {
  tasks: { id: string | null; status: string; reason: { message: string } | null; commit: string | null }[];
}

interface Figures {
  seconds: number;
  'CPU s per task': number;
  passed: number;
  'branches with work': number;
  'requests repeated': number;
  'lock errors': number;
  'id collisions': number;
}

const { values } = parseArgs({
  options: {
    tasks: { type: 'string', default: '50' },
    jobs: { type: 'string', default: '8' },
    // A real task waits for minutes. With much less than this, 8 jobs on 2 cores would wait for the CPU and not the model.
    delay: { type: 'string', default: '20' },
  },
});
const [tasks, jobs, delay] = [Number(values.tasks), Number(values.jobs), Number(values.delay)];
if (![tasks - 1, jobs - 2, delay].every((amount) => Number.isInteger(amount) && amount >= 0)) {
  throw new Error('Expected whole numbers: --tasks from 1, --jobs from 2, and --delay, in seconds, from 0.');
}

/** Of every descendant that has been waited for, which leaves out only each run's idle watchdog. */
function childrensCpuSeconds(): number {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ')[1]?.split(' ') ?? [];
  return (Number(fields[13]) + Number(fields[14])) / TICKS_PER_SECOND;
}

/** One stage of one request for each task keeps it short. More of either would add as much waiting as work. */
async function measure(atOnce: number): Promise<Figures> {
  const root = repositoryWith({
    ...PROJECT,
    'neuralrelay.yaml': `${pipeline('implementation')}${NODE_TEST}`,
    'tasks.yaml': Array.from({ length: tasks }, (_, at) => `- Add double(n), take ${at + 1}\n`).join(''),
  });
  // With no root, the cast writes by relative paths, and so into whichever worktree it is in.
  const theatre = await openTheatre('', {
    implementation: async (cue) => ({ ...(await HONEST.implementation?.(cue)), delayMs: delay * 1000 }),
  });
  const args = ['batch', 'tasks.yaml', `--jobs=${atOnce}`, '--json'];
  const [cpuBefore, before] = [childrensCpuSeconds(), performance.now()];
  const { stdout, stderr } = await launchCli(args, { cwd: root, env: theatre.env }).finished;
  const [cpu, ms] = [childrensCpuSeconds() - cpuBefore, performance.now() - before];
  await theatre.api.close();

  const summary = JSON.parse(stdout) as Partial<Summary>;
  if (summary.tasks === undefined) throw new Error(`The batch did not run: ${stderr}`);
  const problems = summary.tasks.flatMap(({ reason }) => reason?.message ?? []);
  for (const problem of new Set(problems)) console.error(problem);
  const ids = summary.tasks.flatMap(({ id }) => id ?? []);
  const branches = git(root, 'for-each-ref', '--no-merged=main', 'refs/heads/neuralrelay/');
  return {
    seconds: Math.round(ms / 100) / 10,
    'CPU s per task': Number((cpu / tasks).toFixed(2)),
    passed: summary.tasks.filter(({ status }) => status === 'passed').length,
    'branches with work': branches.split('\n').length - 1,
    'requests repeated': Math.max(0, theatre.cues.length - tasks),
    'lock errors': problems.filter((problem) => /\block|is working in/i.test(problem)).length,
    'id collisions': ids.length - new Set(ids).size,
  };
}

function isSound(figures: Figures): boolean {
  const faults = figures['requests repeated'] + figures['lock errors'] + figures['id collisions'];
  return faults === 0 && figures.passed === tasks && figures['branches with work'] === tasks;
}

const several = await measure(jobs);
console.error(`${jobs} jobs took ${several.seconds}s. One job will take over ${tasks * delay}s.`);
const one = await measure(1);
const ratio = one.seconds / several.seconds;
console.table({ '1 job': one, [`${jobs} jobs`]: several });
const ceiling = tasks / Math.ceil(tasks / jobs);
console.log(
  `${ratio.toFixed(2)} times as fast. The target is ${TARGET_RATIO}, and ${ceiling.toFixed(2)} is the most possible.`,
);
const machine = `${availableParallelism()} cores, load ${loadavg()[1]?.toFixed(1)}, Node ${process.version}`;
console.log(`${tasks} tasks, scripted model that takes ${delay}s to answer, ${machine}.`);
process.exitCode = isSound(one) && isSound(several) && ratio >= TARGET_RATIO ? 0 : 1;
