import type { Hono } from 'hono';
import { knownProjects, projectAt } from '../../chain/known-projects.ts';
import { errorCode } from '../../support/errors.ts';
import { createApp } from '../app.ts';
import { type Listening, listen } from '../listen.ts';
import { ownPagesOnly } from './guard.ts';
import { localSource } from './source.ts';

const HOST = '127.0.0.1';
const USUAL_PORT = 4817;

export interface LocalOptions {
  /** The usual one where absent, or any free one if that is taken. */
  port?: number;
  /** Projects to show besides those in which this user has made runs. */
  roots: string[];
  log: (line: string) => void;
}

export async function serveLocally({ port, roots, log }: LocalOptions): Promise<Listening> {
  const given = roots.map(projectAt);
  const source = localSource(() => [...given, ...knownProjects()]);
  const app = createApp({ mode: 'local', source, guard: ownPagesOnly, signedIn: async () => true, log });
  return port === undefined ? listenAsUsual(app) : listen(app, { host: HOST, port });
}

async function listenAsUsual(app: Hono): Promise<Listening> {
  try {
    return await listen(app, { host: HOST, port: USUAL_PORT });
  } catch (error) {
    if (!(error instanceof Error) || errorCode(error.cause) !== 'EADDRINUSE') throw error;
    return listen(app, { host: HOST, port: 0 });
  }
}
