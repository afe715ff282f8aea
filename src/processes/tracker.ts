import { setTimeout as sleep } from 'node:timers/promises';
import { orNull, succeeds } from '../support/errors.ts';
import { type Family, findMembers, type Sighting } from './family.ts';
import { canListProcesses } from './identity.ts';
import type { Platform, ProcessRow } from './platforms/platform.ts';

/** A process stuck in the kernel, on a dead network drive say, dies only when it comes out. */
const KILL_PATIENCE_MS = 3000;

/** Follows one family through the system's list of processes, and ends it. */
export class Tracker {
  private sightings: Sighting[] = [];

  /** No member started before `since`. */
  constructor(
    private readonly platform: Platform,
    private readonly mark: string,
    private readonly since = 0,
  ) {}

  get family(): Family {
    return { mark: this.mark, sightings: this.sightings };
  }

  add(sighting: Sighting): void {
    this.sightings = [...this.sightings, sighting];
  }

  /** The members that are running now. */
  async look(): Promise<ProcessRow[]> {
    const family = this.family;
    const now = this.platform.now();
    const rows = await orNull(this.platform.list(this.since), () => !canListProcesses());
    const { members, sightings } = rows ? findMembers(family, rows, now) : groupsOf(family);
    const addedMeanwhile = this.sightings.filter((sighting) => !family.sightings.includes(sighting));
    this.sightings = [...sightings, ...addedMeanwhile];
    return members.filter((member) => member.pid !== process.pid);
  }

  /** Settles when every member that this user may signal is gone. */
  async killAll(): Promise<void> {
    const deadline = performance.now() + KILL_PATIENCE_MS;
    let members = await this.look();
    while (members.length > 0) {
      if (this.platform.isPosix) {
        // Held still first, so that none forks unseen, or takes its child's death as the cue for its next command.
        signalAll(members, 'SIGSTOP');
        members = await this.look().catch(() => members);
      }
      const reached = signalAll(members, 'SIGKILL');
      const onlyOthersLeft = reached === 0 && members.length > 0;
      if (onlyOthersLeft || performance.now() > deadline) return;
      await sleep(2);
      members = await this.look();
    }
  }
}

/** With no list to go by, each launch's process group stands for its members. To `kill`, that is its pid negated. */
function groupsOf(family: Family): ReturnType<typeof findMembers> {
  const sightings = family.sightings.filter(({ pid }) => succeeds(() => process.kill(-pid, 0)));
  const groups = new Set(sightings.map(({ pid }) => -pid));
  return { members: [...groups].map((pid) => ({ pid, parent: 0, started: 0, marks: [] })), sightings };
}

/** Returns how many of them the signal reached. */
export function signalAll(rows: ProcessRow[], signal: NodeJS.Signals): number {
  // It fails for one that has just ended, or is another user's, as under sudo.
  return rows.filter(({ pid }) => succeeds(() => process.kill(pid, signal))).length;
}
