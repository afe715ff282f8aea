// Times are read from the journal of a real run, between the developer's reply and the tester's brief.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunEvent } from '../../src/chain/events.ts';
import { readJournal } from '../../src/chain/journal.ts';
import { JOURNAL_FILE } from '../../src/chain/layout.ts';
import { git } from '../../test/support/project.ts';
import type { Theatre } from '../../test/support/sealed.ts';
import { inRounds, median, type Outcome } from './figures.ts';
import { CALLER_NAME, largeProject } from './large-project.ts';
import { peaks } from './memory.ts';
import { inProject, latestChain, start } from './relay.ts';
import { timed } from './timed.ts';

const SMALL = 5000;
const LARGE = 50_000;
const DEVELOPER = 1;
/** Git reads in full every file that is as young as its index. */
const SETTLE_MS = 2000;

type Sample = Record<'status' | 'snapshot' | 'brief' | 'gap', number>;

function spans(chain: string): Omit<Sample, 'status'> {
  const { events } = readJournal(join(chain, JOURNAL_FILE));
  const stageStart = events.findIndex((event) => event.type === 'stage_started' && event.position === DEVELOPER);
  const fromReply = events.slice(events.findIndex((event, at) => at > stageStart && event.type === 'reply_received'));
  const next = (type: RunEvent['type']): RunEvent | undefined => fromReply.find((event) => event.type === type);
  const between = (from: RunEvent['type'], to: RunEvent['type']): number =>
    Date.parse(next(to)?.at ?? '') - Date.parse(next(from)?.at ?? '');
  const lastLook = fromReply.find((event) => event.type === 'tree_observed' && event.settled === undefined);
  const brief = next('message_sent');
  if (brief?.type !== 'message_sent' || !readFileSync(join(chain, brief.file), 'utf8').includes(CALLER_NAME)) {
    throw new Error("The tester's brief shows no callers, so its time does not include the search for them.");
  }
  return {
    snapshot: Date.parse(lastLook?.at ?? '') - Date.parse(fromReply[0]?.at ?? ''),
    brief: between('stage_started', 'message_sent'),
    gap: between('reply_received', 'message_sent'),
  };
}

function reset(root: string): void {
  git(root, 'clean', '--quiet', '--force', 'src', 'test');
}

async function sample(theatre: Theatre): Promise<Sample> {
  const { root, env } = theatre;
  reset(root);
  await timed(start(theatre));
  const statuses = await inRounds(3, () => timed({ program: 'git', args: ['status'], cwd: root, env }));
  return { status: median(statuses), ...spans(latestChain(root)) };
}

/** The first run in a repository reads every file once, before its first stage. */
async function firstRun(theatre: Theatre): Promise<Record<string, number>> {
  const launched = Date.now();
  const { engine } = await peaks(start(theatre));
  const [started] = readJournal(join(latestChain(theatre.root), JOURNAL_FILE)).events;
  return { 'first start': Date.parse(started?.at ?? '') - launched, 'peak MB': engine };
}

function row(samples: readonly Sample[]): Record<string, number> {
  const middle = (part: keyof Sample): number => Math.round(median(samples.map((one) => one[part])));
  return {
    'git status': middle('status'),
    snapshot: middle('snapshot'),
    brief: middle('brief'),
    'reply to brief': middle('gap'),
  };
}

export async function measureScale(rounds: number): Promise<Outcome> {
  const roots = { small: largeProject(SMALL), large: largeProject(LARGE) };
  await sleep(SETTLE_MS);
  for (const root of Object.values(roots)) git(root, 'status');
  const first = { small: await inProject(roots.small, firstRun), large: await inProject(roots.large, firstRun) };
  const results = await inRounds(rounds, async () => ({
    small: await inProject(roots.small, sample),
    large: await inProject(roots.large, sample),
  }));
  const cost = ({ snapshot, brief }: Sample): number => snapshot + brief;
  return {
    rows: {
      [`${SMALL} files`]: { ...row(results.map(({ small }) => small)), ...first.small },
      [`${LARGE} files`]: { ...row(results.map(({ large }) => large)), ...first.large },
    },
    note: 'Milliseconds, with checks: none. The first start and the peak are of the first run; the rest are medians.',
    targets: [
      {
        name: `snapshot and brief against git status, ${LARGE} files`,
        value: median(results.map(({ large }) => cost(large) / large.status)),
        limit: 10,
      },
      {
        name: `their growth from ${SMALL} files`,
        value: median(results.map(({ small, large }) => cost(large) / cost(small))),
        limit: LARGE / SMALL,
      },
    ],
  };
}
