// The processes and threads that tests start. What runs there is seen only in Node, and only once it has ended.
import childProcess, { ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import type { Profiler } from 'node:inspector';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import workerThreads from 'node:worker_threads';
import { intercept } from '../observing/in-process.ts';
import type { Compiled } from './scripts.ts';

// Held from here on, because tests replace such things with mocks.
const { mkdtempSync, readdirSync, readFileSync, unlinkSync } = fs;

const RUNS_NO_SOURCE = /^(\S*[\\/])?(git|esbuild)(\.exe)?( |$)|^\S*[\\/]esbuild[\\/]lib[\\/]main\.js/;
const IS_NODE = /^"?(\S*[\\/])?node(\.exe)?"?( |$)/;

/** What Node writes for NODE_V8_COVERAGE. */
export interface Dump {
  result: Profiler.ScriptCoverage[];
  'source-map-cache'?: Record<string, { lineLengths: number[]; data: Compiled['map'] | null }>;
}

export class Children {
  private readonly folder: string;
  private readonly alive = new Set<object>();
  private followed = 0;
  private hasUnfollowed = false;

  constructor(parent: string) {
    this.folder = mkdtempSync(join(parent, 'children-'));
    intercept(ChildProcess.prototype, 'spawn', (start, [given], child) => {
      const options = given as { args?: string[]; envPairs?: string[] };
      const command = (options.args ?? []).join(' ').replace(/^\/bin\/sh -c /, '');
      if (this.follows(command)) options.envPairs?.push(`NODE_V8_COVERAGE=${this.folder}`);
      if (!RUNS_NO_SOURCE.test(command)) this.noteWhileAlive(child as ChildProcess);
      return start();
    });
    for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
      intercept(childProcess, name, (start, [command]) => {
        if (!this.follows(String(command))) return start();
        // Node hands this variable on, whatever environment a child is given.
        process.env.NODE_V8_COVERAGE = this.folder;
        try {
          return start();
        } finally {
          delete process.env.NODE_V8_COVERAGE;
        }
      });
    }
    intercept(workerThreads, 'Worker', (start, [file]) => {
      const worker = start() as workerThreads.Worker;
      if (RUNS_NO_SOURCE.test(String(file))) return worker;
      this.hasUnfollowed = true;
      this.noteWhileAlive(worker);
      return worker;
    });
    syncBuiltinESMExports();
  }

  /** What has ended since the last call, and whether that is all that ran. */
  take(): { dumps: Dump[]; isWhole: boolean } {
    const { followed, hasUnfollowed, alive, folder } = this;
    this.followed = 0;
    this.hasUnfollowed = alive.size > 0;
    const dumps = (followed > 0 || hasUnfollowed ? readdirSync(folder) : []).map((name) => {
      const text = readFileSync(join(folder, name), 'utf8');
      unlinkSync(join(folder, name));
      return JSON.parse(text) as Dump;
    });
    return { dumps, isWhole: !hasUnfollowed && alive.size === 0 && dumps.length >= followed };
  }

  private follows(command: string): boolean {
    const isFollowed = IS_NODE.test(command) && !process.env.NODE_V8_COVERAGE;
    if (isFollowed) this.followed += 1;
    else this.hasUnfollowed ||= !RUNS_NO_SOURCE.test(command);
    return isFollowed;
  }

  private noteWhileAlive(child: NodeJS.EventEmitter): void {
    this.alive.add(child);
    // A process that could not start closes without an exit.
    for (const event of ['exit', 'close']) child.prependOnceListener(event, () => this.alive.delete(child));
  }
}
