// The routes of a run that only its own machine can answer.

import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { KnownProject } from '../../chain/known-projects.ts';
import type { ActionAnswer } from '../api.ts';
import { HttpError } from '../http-error.ts';
import { reviewOf } from './review.ts';
import { findRun } from './source.ts';
import { carryOut, readOrder } from './steer.ts';

const limited = bodyLimit({
  maxSize: 2_000_000,
  onError() {
    throw new HttpError(413, 'too_large', 'That is over 2 MB. Send fewer comments at once.');
  },
});

export function runRoutes(known: () => KnownProject[]): Hono {
  const routes = new Hono();
  routes.get('/projects/:project/runs/:key/review', async (c) =>
    c.json(await reviewOf(await findRun(known(), c.req.param('project'), c.req.param('key')), c.req.query())),
  );
  // A run takes one action at a time, so the second of two finds that the run has moved on.
  const turns = new Map<string, Promise<unknown>>();
  routes.post('/projects/:project/runs/:key/actions', limited, async (c) => {
    const order = readOrder(await c.req.json().catch(() => undefined));
    const { project, key } = c.req.param();
    const act = async (): Promise<ActionAnswer> => carryOut(await findRun(known(), project, key), order);
    const turn = (turns.get(`${project}/${key}`) ?? Promise.resolve()).then(act, act);
    turns.set(`${project}/${key}`, turn);
    return c.json(await turn);
  });
  return routes;
}
