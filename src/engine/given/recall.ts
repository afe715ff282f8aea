// A change on which every check passed is not measured again while nothing that is seen of it differs. A failure
// always is, since its cause may have been a service that was down.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { MeasurerOptions } from '../../evidence/measurer.ts';
import { openCache } from '../../evidence/runs/cache.ts';
import { SHARED_FOR_MS } from '../../evidence/runs/cached-checks.ts';
import { environmentOf } from '../../evidence/runs/inputs.ts';
import { isDisposable } from '../../project/copy/ignored-files.ts';
import type { Measurement } from '../../protocol/evidence.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { digest } from '../../support/digest.ts';
import { orUndefined } from '../../support/errors.ts';

export interface BothSides {
  base: Measurement;
  measured: Measurement;
}

type Entry = BothSides & { at: string; surroundings: string };

export async function recall(options: MeasurerOptions, base: TreeId, tree: TreeId): Promise<BothSides | undefined> {
  const entry = await openCache(options.cacheFolder).read<Entry>(keyOf(options, base, tree));
  if (entry === null || Date.now() - Date.parse(entry.at) > SHARED_FOR_MS) return undefined;
  if (entry.surroundings !== (await surroundingsOf(options, entry.measured))) return undefined;
  return { base: entry.base, measured: { ...entry.measured, reusedFrom: entry.at } };
}

export async function remember(options: MeasurerOptions, { base, measured }: BothSides): Promise<void> {
  if (!measured.whole || measured.checks.some(({ outcome }) => outcome !== 'passed')) return;
  if (measured.observations.some(({ code }) => code === 'build_broken')) return;
  const entry: Entry = {
    base,
    measured,
    at: new Date().toISOString(),
    surroundings: await surroundingsOf(options, measured),
  };
  await openCache(options.cacheFolder).write(keyOf(options, base.tree, measured.tree), entry);
}

function keyOf({ checks, fileRules, mutantsMs }: MeasurerOptions, base: TreeId, tree: TreeId): unknown {
  return ['given', base, tree, checks, fileRules, mutantsMs];
}

async function surroundingsOf({ repository }: MeasurerOptions, { checks }: Measurement): Promise<string> {
  const { root } = repository;
  const ignored = (await repository.ignored()).filter((path) => !isDisposable(path));
  const times = ignored.map((path) => [path, orUndefined(() => statSync(join(root, path)).mtimeMs)]);
  return digest([times, await Promise.all(checks.map(({ check }) => environmentOf(check, root)))]);
}
