// A scratch PostgreSQL cluster on loopback.
import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import pg from 'pg';
import which from 'which';

/** Debian keeps the server's programs off PATH. */
const DEBIAN = '/usr/lib/postgresql';
const USER = 'relay';

function programFolder(): string {
  const onPath = which.sync('initdb', { nothrow: true });
  if (onPath !== null) return dirname(realpathSync(onPath));
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).toSorted((a, b) => Number(b) - Number(a)) : [];
  return join(DEBIAN, versions[0] ?? '', 'bin');
}

/** The absolute path of one of PostgreSQL's programs. Use `lacks(postgresProgram('initdb'))` to skip. */
export function postgresProgram(name: string): string {
  return join(programFolder(), name);
}

export interface Postgres {
  password: string;
  /** The URL of a new, empty database. `options` follow `create database NAME`. */
  createDatabase(options?: string): Promise<string>;
  start(): Promise<void>;
  /** Cuts every connection, and keeps the data. */
  stop(): Promise<void>;
  remove(): Promise<void>;
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** PostgreSQL refuses to run as root. */
function ordinaryUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/** Without `durable` it does not wait for the disk, which only a benchmark needs. */
export async function startPostgres({ durable = false } = {}): Promise<Postgres> {
  // Not among the other scratch folders, which another user may not enter.
  const folder = mkdtempSync(join(tmpdir(), 'neuralrelay-postgres-'));
  const user = ordinaryUser();
  const password = randomBytes(12).toString('hex');
  writeFileSync(join(folder, 'password'), password);
  if (user) for (const path of [folder, join(folder, 'password')]) chownSync(path, user.uid, user.gid);
  const asOwner = { ...user, cwd: folder, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
  const setUp = `-D data -U ${USER} --pwfile password --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync`;
  execFileSync(postgresProgram('initdb'), setUp.split(' '), { ...asOwner, stdio: 'pipe' });

  const port = await freePort();
  const urlOf = (database: string): string => `postgres://${USER}:${password}@127.0.0.1:${port}/${database}`;
  const settings = [`port=${port}`, 'listen_addresses=127.0.0.1', 'unix_socket_directories=', `fsync=${durable}`];
  const args = ['-D', 'data', ...settings.flatMap((setting) => ['-c', setting])];
  let databases = 0;
  let stopRunning = async (): Promise<void> => {};
  const cluster: Postgres = {
    password,
    async createDatabase(options = '') {
      const name = `team${++databases}`;
      const client = new pg.Client(urlOf('postgres'));
      await client.connect();
      await client.query(`create database ${name} ${options}`).finally(() => client.end());
      return urlOf(name);
    },
    async start() {
      stopRunning = await launch(spawn(postgresProgram('postgres'), args, asOwner));
    },
    stop: () => stopRunning(),
    async remove() {
      await cluster.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await cluster.start();
  return cluster;
}

/** Waits until the server is ready, and returns how to stop it. */
async function launch(server: ChildProcessWithoutNullStreams): Promise<() => Promise<void>> {
  const shutDown = (): void => void server.kill('SIGINT');
  process.once('exit', shutDown);
  const exited = once(server, 'exit');
  let log = '';
  await new Promise<void>((resolve, reject) => {
    server.stderr.on('data', (chunk: Buffer) => {
      log += chunk.toString();
      if (log.includes('ready to accept connections')) resolve();
    });
    exited.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
  });
  return async () => {
    process.off('exit', shutDown);
    shutDown();
    await exited;
  };
}
