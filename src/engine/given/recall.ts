// A change on which every check passed is not measured again while nothing that is seen of it differs. A failure
// always is, since its cause may have been a service that was down.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { detectChecks } from '../../evidence/checks/detect.ts';
import type { MeasurerOptions } from '../../evidence/measurer.ts';
import { openCache } from '../../evidence/runs/cache.ts';
import { SHARED_FOR_MS } from '../../evidence/runs/cached-checks.ts';
import { environmentOf } from '../../evidence/runs/inputs.ts';
import { isDisposable } from '../../project/copy/ignored-files.ts';
import type { Measurement } from '../../protocol/evidence.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { orUndefined } from '../../support/errors.ts';

interface BothSides {
  base: Measurement;
  measured: Measurement;
}

export interface Recall {
  found?: BothSides;
  remember(sides: BothSides): Promise<void>;
}

/** `ignored` is what git ignores in the project. */
export async function recallOf(options: MeasurerOptions, trees: TreeId[], ignored: readonly string[]): Promise<Recall> {
  const { repository, checks, fileRules, mutantsMs, cacheFolder } = options;
  const { root } = repository;
  const timeOf = (path: string): unknown => [path, orUndefined(() => statSync(join(root, path)).mtimeMs)];
  const environments = await Promise.all((checks ?? detectChecks(root)).map((check) => environmentOf(check, root)));
  const key = [
    trees,
    checks,
    fileRules,
    mutantsMs,
    environments,
    ignored.filter((path) => !isDisposable(path)).map(timeOf),
  ];
  const cache = openCache(cacheFolder);
  const entry = await cache.read<BothSides & { at: string }>(key);
  const isTrusted = entry !== null && Date.now() - Date.parse(entry.at) < SHARED_FOR_MS;
  return {
    ...(isTrusted && { found: { base: entry.base, measured: { ...entry.measured, reusedFrom: entry.at } } }),
    async remember({ base, measured }) {
      const isGreen = measured.whole && measured.checks.every(({ outcome }) => outcome === 'passed');
      if (isGreen && !measured.observations.some(({ code }) => code === 'build_broken'))
        await cache.write(key, { base, measured, at: new Date().toISOString() });
    },
  };
}
