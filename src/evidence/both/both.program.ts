// The `both` command. It runs both sides itself, as the agent's own command, so whatever confines that confines them.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { constants } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sparingOriginals } from '../../project/copy/confinement.ts';
import { environmentAt } from '../../project/copy/environment.ts';
import { pythonOrigin } from '../../project/copy/python.ts';
import { readRecord } from '../../project/copy/record.ts';
import { isDistinctive, movedPath, namesFolder, relocate } from '../../project/copy/relocation.ts';
import { errorMessage, orUndefined, succeeds } from '../../support/errors.ts';
import { type Answer, type BaseCopy, QUESTIONS, type Question, TOUCH_MS } from './exchange.ts';
import { areAlike, type SideResult, titled } from './report.ts';

/** The bug that was fixed may be a hang. */
const SHORTEST_LIMIT_MS = 90_000;
const MOST_LINES_IN_FULL = 24;
/** npm says this of a variable that a copy sets for pnpm. */
const OF_A_COPY = /^npm warn Unknown env config "package-import-method".*\n/gm;

const [answers = '', place = '', ...words] = process.argv.slice(2);
const id = randomUUID();
const fileOf = (name: string): string => join(place, `neuralrelay-${name}`);

interface Job extends Question {
  input?: Buffer | string;
  env?: NodeJS.ProcessEnv;
  limitMs?: number;
}

/** By way of files, since a sandbox may forbid the sockets that Node's pipes are. */
async function run({ words: command, cwd, input = '', env, limitMs }: Job): Promise<SideResult & { code: number }> {
  for (const name of ['input', 'output']) fs.rmSync(fileOf(name), { force: true });
  fs.writeFileSync(fileOf('input'), input);
  const output = fs.openSync(fileOf('output'), 'a');
  const stdio = [fs.openSync(fileOf('input'), 'r'), output, output];
  const child = spawn('env', command, { cwd, env, stdio, detached: limitMs !== undefined, timeout: limitMs });
  const [status, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  if (limitMs && child.pid) succeeds(() => process.kill(-Number(child.pid), 'SIGKILL'));
  const code = status ?? 128 + constants.signals[signal];
  const ending = child.killed ? `stopped after ${Math.round(Number(limitMs) / 1000)} s` : `exit ${code}`;
  return { code, ending, output: fs.readFileSync(fileOf('output'), 'utf8').replace(OF_A_COPY, '') };
}

async function ask(question: Question): Promise<Answer> {
  const file = join(place, QUESTIONS, id);
  fs.writeFileSync(fileOf(id), JSON.stringify(question));
  fs.renameSync(fileOf(id), file);
  setInterval(() => fs.utimesSync(file, new Date(), new Date()), TOUCH_MS).unref();
  process.on('exit', () => fs.rmSync(file, { force: true }));
  while (!fs.existsSync(join(answers, id))) await sleep(20);
  return JSON.parse(fs.readFileSync(join(answers, id), 'utf8')) as Answer;
}

/** Throws where the result would not be the base's. What else the agent should know is added to the copy's notes. */
async function runOnBase(copy: BaseCopy, input: Buffer, limitMs: number): Promise<SideResult> {
  const { top, build, lacking, notes } = copy;
  const { moves = [], originals = [] } = readRecord(top) ?? {};
  const namesOriginal = (text: string): boolean =>
    originals.some((one) => isDistinctive(one) && namesFolder(text, one));
  const textOf = (file: string): string => orUndefined(() => fs.readFileSync(file, 'utf8')) ?? '';
  const moved = words.map((word) => relocate(word, moves));
  const outer = moved.find((word) => /^\/(?!dev\/)/.test(word) && namesOriginal(textOf(word)));
  if (outer) throw new Error(`${outer} has the working tree's full path in it`);

  const cwd = movedPath(process.cwd(), moves) ?? top;
  const inCopy = { env: { ...environmentAt(top), ...copy.variables }, limitMs };
  const within = sparingOriginals(top);
  const text = input.toString();
  const job = { ...inCopy, cwd, words: [...within, 'env', ...moved], input: relocate(text, moves) };
  const attempt = (): Promise<SideResult> => run(job.input === text ? { ...job, input } : job);
  const missedBy = ({ ending, output }: SideResult): string | undefined =>
    lacking.find((one) => ending !== 'exit 0' && namesFolder(output, basename(one)));
  let side = build?.isNeeded ? undefined : await attempt();
  if (build && (side === undefined || missedBy(side))) {
    const built = await run({ ...inCopy, cwd: build.folder, words: [...within, 'sh', '-c', build.run] });
    // A compiler that finds fault with a new test still builds the rest.
    if (built.code !== 0)
      notes.push(`On the base the build failed (${built.ending}), so its result may be due to that.`);
    notes.push(`Only the base was built: after an edit, run \`${build.run}\` first.`);
    side = undefined;
  }
  side ??= await attempt();

  const missed = missedBy(side);
  if (missed && !fs.existsSync(join(build?.folder ?? cwd, missed)))
    notes.push(`The base has no ${missed}, which git ignores.`);
  const leak = copy.leaks[pythonOrigin(top) ?? 'copy'];
  if (leak) throw new Error(leak);
  if (namesOriginal(side.output)) throw new Error('it used files of the working tree');
  return { ...side, output: relocate(side.output, [{ from: top, to: originals.at(-1) ?? top }]) };
}

async function compared(base: SideResult, change: SideResult, isTestRun: boolean): Promise<string[]> {
  if (areAlike(base, change, isTestRun)) return [titled(`same on base and change: ${change.ending}`, change.output)];
  const whole = [titled(`base: ${base.ending}`, base.output), titled(`change: ${change.ending}`, change.output)];
  if (base.output === change.output || `${base.output}${change.output}`.split('\n').length <= MOST_LINES_IN_FULL)
    return whole;
  fs.writeFileSync(fileOf('base'), base.output);
  fs.writeFileSync(fileOf('change'), change.output);
  // Where each side fails, the lines that they share may say why.
  const context = base.ending === 'exit 0' || change.ending === 'exit 0' ? 2 : 100;
  const diff = `git diff --no-index --no-color --no-ext-diff --text -U${context}`.split(' ');
  const { output } = await run({ words: [...diff, fileOf('base'), fileOf('change')], cwd: place });
  const hunks = output.replace(/^.*?\n@@[^\n]*\n/s, '').replace(/^@@.*/gm, '...');
  return [titled(`base (-): ${base.ending}; change (+): ${change.ending}; where they differ`, hunks)];
}

async function main(): Promise<number> {
  if (!/^[^-]/.test(words[0] ?? '')) throw new Error('Give it a command, and no option: both node -e "..."');
  const stdin = fs.fstatSync(0);
  const input = stdin.isFile() || stdin.isFIFO() ? fs.readFileSync(0) : Buffer.of();
  const question = { words, cwd: process.cwd() };
  const answer = await ask(question);
  const started = performance.now();
  const change = await run({ ...question, input });
  const limitMs = Math.round(Math.max(SHORTEST_LIMIT_MS, 5 * (performance.now() - started)));
  try {
    if ('obstacle' in answer) throw new Error(answer.obstacle);
    const sections = await compared(await runOnBase(answer, input, limitMs), change, answer.isTestRun);
    console.log([...sections, ...answer.notes.map((note) => `== ${note}`)].join('\n'));
  } catch (error) {
    console.log(
      `== base: no result, since ${errorMessage(error)}\n${titled(`change: ${change.ending}`, change.output)}`,
    );
  }
  return change.code;
}

void main()
  .catch((error: unknown) => {
    console.error(`both: ${errorMessage(error)}`);
    return 2;
  })
  .then((code) => {
    process.exitCode = code;
  });
