import { lookAtTree } from '../authors/look.ts';
import type { Engine } from '../engine.ts';

/** For what no witness saw: the time that a run was halted or cut off, and a stage beside the base's checks. */
export function observeTree(engine: Engine): Promise<void> {
  return lookAtTree(engine, { calls: engine.run.unobserved ?? [] });
}
