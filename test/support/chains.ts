// Many chain folders, cheaply: a few runs are rehearsed, and their journals are copied under other ids and dates.
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { JOURNAL_FILE } from '../../src/chain/layout.ts';
import { type ChainStore, chainFolder } from '../../src/chain/store.ts';
import { development, HONEST, SOURCE, TASK, UNIT_TEST, WITH_REWORK } from './calculator.ts';
import type { Cast } from './cast.ts';
import { calculator, NODE_TEST } from './runs.ts';
import { idAt } from './summaries.ts';

export interface Original {
  id: string;
  folder: string;
  startedAt: string;
}

/** It lists a file that it did not change, and five passing tests where it wrote one. */
export const BOASTFUL: Cast = {
  ...HONEST,
  implementation: () => {
    const { files_changed: listed } = development() as { files_changed: object[] };
    const handoff = development({
      files_changed: [...listed, { path: 'src/add.js', change_type: 'modified', summary: 'Tidied' }],
      unit_tests_written: { count: 5, passing: 5, files: Object.keys(UNIT_TEST), summary: 'Thorough' },
    });
    return { write: { ...SOURCE, ...UNIT_TEST }, submit: { handoff } };
  },
};

/** Runs of the default pipeline with real checks: by default an honest one, one with rework and a boastful one. */
export function rehearseOriginals(casts: Cast[] = [HONEST, WITH_REWORK, BOASTFUL]): Promise<Original[]> {
  return Promise.all(
    casts.map(async (cast) => {
      const rehearsal = calculator(NODE_TEST, cast);
      const run = await rehearsal.start(TASK);
      return { id: run.id, folder: rehearsal.folder(run), startedAt: run.startedAt };
    }),
  );
}

/** Spreads the runs evenly over `days`, up to `until`. Only journals are copied, unless `whole` is set. */
export function copyChains(
  store: ChainStore,
  originals: readonly Original[],
  {
    runs,
    days = 90,
    until = new Date(),
    whole = false,
  }: { runs: number; days?: number; until?: Date; whole?: boolean },
): string[] {
  const journals = originals.map(({ folder }) => readFileSync(join(folder, JOURNAL_FILE), 'utf8'));
  return Array.from({ length: runs }, (_, index) => {
    const [original, journal] = [originals[index % originals.length], journals[index % originals.length]];
    if (original === undefined || journal === undefined) throw new Error('There is no run to copy.');
    const start = Math.floor(until.getTime() - (1 - index / runs) * days * 86_400_000);
    const shift = start - Date.parse(original.startedAt);
    const id = idAt(new Date(start));
    const folder = chainFolder(store, id);
    if (whole) cpSync(original.folder, folder, { recursive: true });
    else mkdirSync(folder, { recursive: true });
    const moved = journal
      .replaceAll(original.id, id)
      .replace(/\d{4}-\d\d-\d\dT[\d:.]{12}Z/g, (time) => new Date(Date.parse(time) + shift).toISOString());
    writeFileSync(join(folder, JOURNAL_FILE), moved);
    return id;
  });
}
