// One run of the real CLI and the real client: struck once, then resumed until it ends.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  billedBy,
  clientOf,
  journalOf,
  type Launched,
  launchInGroup,
  processesOf,
  type Shown,
  signal,
} from '../../test/lifecycle/support/observe.ts';
import { TASK } from '../../test/support/calculator.ts';
import type { Player } from '../../test/support/cast.ts';
import { type Finished, openTheatre, type Theatre } from '../../test/support/sealed.ts';
import type { Blow, Plot } from './faults.ts';
import { agentsFiles, newProject, nextMove, STAGES, usersWork, victims } from './project.ts';
import { type Served, stagesAskedAgain } from './till.ts';

const MOST_RESUMES = 3;
const GONE_WITHIN_MS = 15_000;
const POLL_MS = 15;

export interface Outcome {
  /** False if the run ended before its fault was due. */
  struck: boolean;
  finished: boolean;
  paidTwice: number;
  lostInFlight: number;
  usersFilesChanged: string[];
  /** Of the ignored and untracked files that the agents destroyed, those that `undo` did not bring back. */
  filesLost: string[];
  processesLeft: string[];
  filesRight: boolean;
  /** What the run counted, less what the API billed. */
  tokenError: number;
  /** From the blow until no process of the run was left. Not for a killed client, whose run goes on. */
  goneMs?: number;
  events: number;
  requests: number;
  /** The exit code and reason of each command, to look into a miss. */
  endings: string[];
}

export async function runTrial({ check, blow, outage }: Plot): Promise<Outcome> {
  const root = newProject({ check, stallTimeout: outage?.response.breaks === 'hang' ? '4s' : '2m' });
  const [before, intact] = [usersWork(root), victims(root)];
  const served: Served[] = [];
  const endings: string[] = [];
  const player: Player = (cue) => {
    const at = served.length;
    const down = outage && endings.length === 0 && (outage.lasts ? at >= outage.atRequest : at === outage.atRequest);
    const move = down ? outage.response : nextMove(cue);
    const request = theatre.api.requests.at(-1);
    if (request) served.push({ stage: cue.stage, request, submitted: 'submit' in move });
    return move;
  };
  const theatre = await openTheatre(root, Object.fromEntries(STAGES.map((stage) => [stage, player])));

  const first = launchInGroup(theatre, ['start', TASK, '--json']);
  const struckAt = blow && (await strike(theatre, first, blow));
  let shown = read(await first.finished, endings);
  const processesLeft = await untilGone(theatre);
  const goneMs = struckAt === undefined || blow?.name === 'kill client' ? undefined : performance.now() - struckAt;
  while (shown?.status !== 'passed' && endings.length <= MOST_RESUMES) {
    // One that is killed before it has begun has spent nothing, and is started again.
    const command = journalOf(root).length === 0 ? ['start', TASK] : ['resume'];
    shown = read(await theatre.cli(...command, '--json'), endings);
    processesLeft.push(...(await untilGone(theatre)));
  }
  const [after, destroyed] = [usersWork(root), victims(root)];
  const spared = [...intact.keys()].filter((path) => intact.get(path) === destroyed.get(path));
  if (shown?.status === 'passed' && spared.length > 0)
    throw new Error(`The agents left ${spared.join(', ')} unharmed.`);
  const events = journalOf(root).length;
  await theatre.cli('undo', '--yes');
  await theatre.api.close();

  const [undone, restored] = [usersWork(root), victims(root)];
  const { cost_usd: _, ...counted } = shown?.usage ?? {};
  return {
    struck: struckAt !== undefined || (outage !== undefined && served.length > outage.atRequest),
    finished: shown?.status === 'passed',
    ...stagesAskedAgain(served),
    usersFilesChanged: [...before.keys()].filter((path) =>
      [after, undone].some((now) => before.get(path) !== now.get(path)),
    ),
    filesLost: [...intact.keys()].filter((path) => intact.get(path) !== restored.get(path)),
    processesLeft,
    filesRight: isDeepStrictEqual(shown?.files_changed.map(({ path }) => path).toSorted(), agentsFiles(check)),
    tokenError: total(counted) - total(billedBy(theatre)),
    goneMs,
    events,
    requests: served.length,
    endings,
  };
}

/** Returns when the blow fell, or undefined if the run ended first. */
async function strike(theatre: Theatre, cli: Launched, blow: NonNullable<Plot['blow']>): Promise<number | undefined> {
  while (cli.isRunning() && journalOf(theatre.root).length < blow.afterEvents) await sleep(POLL_MS);
  await sleep(blow.delayMs);
  while (cli.isRunning() && journalOf(theatre.root).at(-1)?.type !== 'run_halted') {
    const at = performance.now();
    if (await deal(theatre, cli, blow.name)) return at;
    await sleep(POLL_MS);
  }
  return undefined;
}

/** False if there is nothing to hit just now. */
async function deal(theatre: Theatre, cli: Launched, blow: Blow): Promise<boolean> {
  switch (blow) {
    case 'kill engine':
      return signal(cli.pid, 'SIGKILL');
    case 'kill group':
      return signal(-cli.pid, 'SIGKILL');
    case 'Ctrl-C':
      return signal(-cli.pid, 'SIGINT');
    case 'stop':
      return /"status": "stopped"/.test((await theatre.cli('stop', '--json')).stdout);
    case 'kill client': {
      const client = clientOf(theatre);
      return client !== undefined && signal(client, 'SIGKILL');
    }
  }
}

/** Returns the commands of the processes that stayed, and ends them. */
async function untilGone(theatre: Theatre): Promise<string[]> {
  const deadline = performance.now() + GONE_WITHIN_MS;
  while (processesOf(theatre).length > 0 && performance.now() < deadline) await sleep(2 * POLL_MS);
  const left = processesOf(theatre);
  for (const { pid } of left) signal(pid, 'SIGKILL');
  return left.map(({ command }) => command);
}

/** Undefined where the command was killed or refused. */
function read({ code, stdout }: Finished, endings: string[]): Shown | undefined {
  const printed = (stdout.endsWith('}\n') ? JSON.parse(stdout) : {}) as Partial<Shown> & {
    error?: { message: string };
  };
  endings.push(`${code ?? 'killed'} ${printed.reason?.message ?? printed.error?.message ?? ''}`.trim());
  return printed.status === undefined ? undefined : (printed as Shown);
}

function total(tokens: Record<string, number>): number {
  return Object.values(tokens).reduce((sum, amount) => sum + amount, 0);
}
