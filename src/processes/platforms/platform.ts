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

export interface ProgramCall {
  command: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface SpawnPlan extends ProgramCall {
  detached: boolean;
  windowsVerbatimArguments?: boolean;
}

/** A later one overrules an earlier one, so a folder must come after those that hold it. What none covers is closed. */
export type Places = [path: string, open: boolean][];

/** All that differs between operating systems. Nothing else in the source asks which one it is on. */
export interface Platform {
  /** `sh` reads command lines, a script starts by its first line, and processes have sessions and take signals. */
  isPosix: boolean;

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
  /** The file that a process runs. It may throw. */
  programOf(pid: number): string;

  shell(commandLine: string): Pick<ProgramCall, 'command' | 'args'>;
  /** These words as a line for that shell. */
  quote(words: string[]): string;
  /** Shell code to begin a script with that stands in for a check's program. */
  scriptStart: string;
  spawnPlan(call: ProgramCall): SpawnPlan;
  /** The words to put before a program, so that it writes only in open places. None where that cannot be done. */
  fence(places: Places): string[];
  /** The programs that Claude Code's own sandbox needs. Undefined where it has none. */
  sandboxNeeds?: string[];

  /** Makes a link at `path`. `like` leads now to what the link will lead to, or to its original. */
  link(target: string, path: string, like: string): void;
  /** Copies a folder to a new place without using space, where Node cannot. It may fail halfway. */
  cloneFolder?(from: string, to: string, signal?: AbortSignal): Promise<unknown>;
  /** Where copies of projects go, if not in the user's data folder. */
  copiesHome?(): string;
  /** Where a local server that belongs to this folder can listen. */
  socketAddress(folder: string, name: string): string;
  hasScreen(env: NodeJS.ProcessEnv): boolean;
}
