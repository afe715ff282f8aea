// The routes of a run that only its own machine can answer.
import { Hono } from 'hono';
import type { KnownProject } from '../../chain/known-projects.ts';
import { type OpenedRun, openChain } from '../../chain/open.ts';
import { type ChainStore, isChainId } from '../../chain/store.ts';
import { UserError } from '../../support/errors.ts';
import { HttpError } from '../http-error.ts';
import { storeAt } from './project-reader.ts';
import { reviewOf } from './review.ts';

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
  return new Hono().get('/projects/:project/runs/:key/review', async (c) =>
    c.json(await reviewOf(...(await find(c.req.param())), c.req.query())),
  );
}
