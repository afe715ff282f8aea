// Team servers for tests and benchmarks: in this process, or as the real program.
import type { ChildProcess } from 'node:child_process';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { RunSummary } from '../../../src/analytics/summary.ts';
import type { Destination } from '../../../src/team/push/destination.ts';
import type { PushedRun } from '../../../src/team/push/wire.ts';
import type { Connection } from '../../../src/team/server/database/connection.ts';
import { locateDatabase, openDatabase, withDatabase } from '../../../src/team/server/database/open.ts';
import { startServer } from '../../../src/team/server/server.ts';
import { createToken } from '../../../src/team/server/tokens.ts';
import { scratchFolder } from '../../support/project.ts';
import { type Finished, launchCli, sealedEnv } from '../../support/sealed.ts';

export function sqliteFile(): string {
  return join(scratchFolder(), 'team.db');
}

/** `who` tells apart the runs of two people that have the same id. */
export function pushed(summary: RunSummary, { revision = 1, who = '' } = {}): PushedRun {
  return { key: createHash('sha256').update(`${who} ${summary.id}`).digest('hex').slice(0, 32), revision, summary };
}

export async function fullToken(database: string, name = 'everything'): Promise<string> {
  const made = await withDatabase(locateDatabase(database, {}), (open) =>
    createToken(open, { name, scopes: ['read', 'write'] }),
  );
  return made.token;
}

/** `path` is under /api/v1. */
export async function read<T>({ server, token }: Destination, path: string): Promise<T> {
  const response = await fetch(`${server}/api/v1/${path}`, { headers: { Authorization: `Bearer ${token}` } });
  if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as T;
}

export interface TeamServer extends Destination {
  database: Connection;
  log: string[];
  close(): Promise<void>;
}

export async function serveHere(location: string, token: string): Promise<TeamServer> {
  const database = await openDatabase(locateDatabase(location, {}));
  const log: string[] = [];
  const listening = await startServer(database, { host: '127.0.0.1', port: 0, log: (line) => log.push(line) });
  return { server: listening.url, token, database, log, close: () => listening.close().then(() => database.close()) };
}

export interface ServerProcess {
  url: string;
  child: ChildProcess;
  finished: Promise<Finished>;
}

export function launchServer(database: string, port = 0): Promise<ServerProcess> {
  const env = sealedEnv({ NEURALRELAY_DATABASE: database });
  const { child, finished } = launchCli(['serve', '--port', String(port)], { cwd: scratchFolder(), env });
  return new Promise((resolve, reject) => {
    child.stdout?.once('data', (text: string) => resolve({ url: /http\S+/.exec(text)?.[0] ?? text, child, finished }));
    void finished.then(({ stderr }) => reject(new Error(`The server did not start: ${stderr}`)));
  });
}
