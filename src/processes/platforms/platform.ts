/** A process that is running. Zombies are left out: they can neither act nor be killed. */
export interface ProcessRow {
  pid: number;
  parent: number;
  /** The pid that founded its session or, where sessions are not shown, its process group. Windows has neither. */
  leader?: number;
  /** On the platform's clock. */
  started: number;
  marks: string[];
}

export interface SpawnPlan {
  command: string;
  args: string[];
  detached: boolean;
  windowsVerbatimArguments?: boolean;
}

/** All that differs between operating systems. */
export interface Platform {
  /** Milliseconds on the clock that start times are given in. */
  now(): number;
  /** To save time, it may leave out processes that started before `since`. */
  list(since?: number): Promise<ProcessRow[]>;
  /** How often `list` is worth its cost while a launch runs. */
  listEveryMs: number;
  /** Text that no other process with this pid will have. Undefined when none is running. */
  startOf(pid: number): string | undefined;
  /** Names the list of processes that this one is in, where the host's name does not. */
  space?(): string;
  /** Holds a process still. Undefined where that cannot be done. */
  freezeSignal?: NodeJS.Signals;
  shell(commandLine: string): { command: string; args: string[] };
  spawnPlan(launch: { command: string; args: string[]; cwd: string; env: NodeJS.ProcessEnv }): SpawnPlan;
}
