// What keeping a project's ignored files costs its runs. A start is from the launch until the API has the first request.
import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readJournal } from '../../src/chain/journal.ts';
import { JOURNAL_FILE } from '../../src/chain/layout.ts';
import { BAD_KEY } from '../../test/lifecycle/support/api-faults.ts';
import { PROJECT, TASK } from '../../test/support/calculator.ts';
import { git, repositoryWith, writeFiles } from '../../test/support/project.ts';
import { CLI, openTheatre, sealedEnv } from '../../test/support/sealed.ts';
import { inRounds, median, type Outcome } from './figures.ts';
import { inProject, latestChain, start } from './relay.ts';
import { timed } from './timed.ts';

const FILES = 50_000;
const FILES_IN_FOLDER = 100;
const FOLDERS = ['node_modules', 'data'];
const DEVELOPER = 1;
/** Files younger than this are read again, since their times prove nothing. */
const SETTLE_MS = 2500;

const home = sealedEnv();

function projectWith(folder: string, files: number): string {
  const root = repositoryWith({ ...PROJECT, '.gitignore': `${folder}/\n` });
  const file = (_: unknown, serial: number): [string, string] => [
    `${folder}/part-${Math.floor(serial / FILES_IN_FOLDER)}/${serial}.csv`,
    `${serial},`.repeat(200),
  ];
  writeFiles(root, Object.fromEntries(Array.from({ length: files }, file)));
  return root;
}

/** As if no run had been here: no snapshot, no result of the checks, no copy. */
function forget(root: string): void {
  git(root, 'clean', '--quiet', '--force', 'src', 'test');
  for (const folder of ['.neuralrelay', '.git/neuralrelay'])
    rmSync(join(root, folder), { recursive: true, force: true });
}

async function startTime(root: string, cli: string): Promise<number> {
  forget(root);
  let askedAt = Number.NaN;
  const theatre = await openTheatre(root, {
    requirements: () => {
      askedAt ||= performance.now();
      return BAD_KEY;
    },
  });
  const launchedAt = performance.now();
  const command = {
    program: process.execPath,
    args: [cli, 'start', TASK],
    cwd: root,
    env: { ...home, ...theatre.api.env },
  };
  // The refused key ends the run, with an error.
  await timed(command).catch(() => {});
  await theatre.api.close();
  if (Number.isNaN(askedAt)) throw new Error(`${cli} made no request.`);
  return askedAt - launchedAt;
}

/** From the analyst's reply to the developer's brief. This analyst answers at once, so it hides none of the copying. */
async function writersWait(root: string): Promise<number> {
  git(root, 'clean', '--quiet', '--force', 'src', 'test');
  await inProject(root, (theatre) => timed(start(theatre)));
  const { events } = readJournal(join(latestChain(root), JOURNAL_FILE));
  const started = events.findIndex((event) => event.type === 'stage_started' && event.position === DEVELOPER);
  const reply = events.slice(0, started).findLast(({ type }) => type === 'reply_received');
  const brief = events.slice(started).find(({ type }) => type === 'message_sent');
  return Date.parse(brief?.at ?? '') - Date.parse(reply?.at ?? '');
}

/** `against` is the `dist/cli.js` of another build. Without one, the yardstick is this build with no ignored file. */
export async function measureIgnored(rounds: number, against?: string): Promise<Outcome> {
  const outcome: Outcome = {
    rows: {},
    note: `Median milliseconds. The yardstick is ${against ?? 'the same project with no ignored file'}. The waits are from the analyst's reply to the developer's brief, once each.`,
    targets: [],
  };
  for (const folder of FOLDERS) {
    const root = projectWith(folder, FILES);
    const [otherRoot, otherCli] = against ? [root, resolve(against)] : [projectWith(folder, 0), CLI];
    await sleep(SETTLE_MS);
    await startTime(root, CLI);
    const times = await inRounds(rounds, async () => ({
      own: await startTime(root, CLI),
      other: await startTime(otherRoot, otherCli),
    }));
    forget(root);
    outcome.rows[`${FILES} in ${folder}`] = {
      start: Math.round(median(times.map(({ own }) => own))),
      yardstick: Math.round(median(times.map(({ other }) => other))),
      'wait, first run': await writersWait(root),
      'wait, second run': await writersWait(root),
    };
    const value = median(times.map(({ own, other }) => own / other));
    outcome.targets.push({
      name: `a start with ${FILES} files in ${folder}, against the yardstick`,
      value,
      limit: 1.1,
    });
  }
  return outcome;
}
