import { lookAtTree } from '../authors/look.ts';
import type { Engine } from '../engine.ts';
import { writeTrim } from './trim.ts';

/**
 * For what no witness saw: the time that a run was halted or cut off, a stage beside the base's checks, and the
 * engine's own edits.
 */
export async function observeTree(engine: Engine): Promise<void> {
  const own = await writeTrim(engine);
  return lookAtTree(engine, { calls: [...(engine.run.unobserved ?? []), ...own] });
}
