import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageFile, readsFile } from '../chain/layout.ts';
import { currentStage } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { fingerprints, measureReading } from '../pipeline/rediscovery.ts';
import type { Reading } from '../protocol/reading.ts';

/** Measures each thing that the current stage reads, and keeps its fingerprints for the stages after it. */
export function readMeter(run: Run, folder: string): (text: string) => Reading {
  const stage = currentStage(run);
  const contents = (file: string): string =>
    existsSync(join(folder, file)) ? readFileSync(join(folder, file), 'utf8') : '';
  let known: { brief: Set<number>; earlier: Set<number> } | undefined;
  return (text) => {
    known ??= {
      brief: new Set(
        Array.from({ length: stage.messages }, (_, at) => fingerprints(contents(messageFile(stage, at + 1)))).flat(),
      ),
      earlier: new Set(run.stages.slice(0, -1).flatMap((other) => contents(readsFile(other)).split(/\s+/).map(Number))),
    };
    appendFileSync(join(folder, readsFile(stage)), `${fingerprints(text).join(' ')}\n`);
    return measureReading(text, known);
  };
}
