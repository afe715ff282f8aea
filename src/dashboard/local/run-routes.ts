// The routes of a run that only its own machine can answer.
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { KnownProject } from '../../chain/known-projects.ts';
import { type OpenedRun, openChain } from '../../chain/open.ts';
import { type ChainStore, isChainId } from '../../chain/store.ts';
import { UserError } from '../../support/errors.ts';
import { HttpError } from '../http-error.ts';
import { storeAt } from './project-reader.ts';
import { reviewOf } from './review.ts';
import { carryOut, readOrder } from './steer.ts';

const limited = bodyLimit({
  maxSize: 2_000_000,
  onError() {
    throw new HttpError(413, 'too_large', 'That is over 2 MB. Send fewer comments at once.');
  },
});

export function runRoutes(known: () => KnownProject[]): Hono {
  async function find({ project, key }: Record<'project' | 'key', string>): Promise<[OpenedRun, ChainStore]> {
    const root = known().find(({ id }) => id === project)?.root;
    // The key comes from a URL, and is about to be part of a path.
    const store = root !== undefined && isChainId(key) && (await storeAt(root));
    const chain = store && openChain(store, key);
    if (!store || !chain || chain.kind === 'empty') throw new HttpError(404, 'not_found', 'There is no such run here.');
    if (chain.kind === 'unreadable') throw new UserError(chain.problem);
    return [chain.run, store];
  }
  const routes = new Hono();
  routes.get('/projects/:project/runs/:key/review', async (c) =>
    c.json(await reviewOf(...(await find(c.req.param())), c.req.query())),
  );
  // A run takes one action at a time, so the second of two finds that the run has moved on.
  const turns = new Map<string, Promise<unknown>>();
  routes.post('/projects/:project/runs/:key/actions', limited, async (c) => {
    const order = readOrder(await c.req.json().catch(() => undefined));
    const run = `${c.req.param('project')}/${c.req.param('key')}`;
    const act = async (): ReturnType<typeof carryOut> => carryOut(...(await find(c.req.param())), order);
    const turn = (turns.get(run) ?? Promise.resolve()).then(act, act);
    turns.set(run, turn);
    return c.json(await turn);
  });
  return routes;
}
