import { editsOf, workOf } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import type { FileChange } from '../../protocol/tree.ts';
import { stageLabel } from '../status-line.ts';

/** A part of a run's change that can be read by itself. */
export interface Slice {
  key: string;
  label: string;
  changes: FileChange[];
}

/** The change that was given, each cycle where there are several, and each stage. None where nobody made an edit. */
export function slicesOf(run: Run): Slice[] {
  if (editsOf(run).length === 0) return [];
  const cycles = run.reworks.length > 0 ? [0, ...run.reworks.map(({ cycle }) => cycle)] : [];
  return [
    { key: 'given', label: 'As it was given', changes: run.given?.changes ?? [] },
    ...cycles.map((cycle) => ({
      key: `cycle-${cycle}`,
      label: cycle === 0 ? 'Before rework' : `Rework ${cycle}`,
      changes: workOf(run, (stage) => stage.cycle === cycle),
    })),
    ...run.stages.map((stage, index) => ({
      key: `stage-${index + 1}`,
      label: stageLabel(run, stage),
      changes: workOf(run, (other) => other === stage),
    })),
  ].filter(({ changes }) => changes.length > 0);
}
