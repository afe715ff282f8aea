// The names of the files in a chain's folder.
import type { Run, StageRun } from './run.ts';

export const JOURNAL_FILE = 'journal.jsonl';
export const LOG_FOLDER = 'logs';
/** The permissions and empty folders of the working tree, as the run last saw them. */
export const MODES_FILE = `${LOG_FOLDER}/modes.json`;
export const NOTES_FOLDER = 'notes';
export const ATTACHMENTS_FOLDER = 'attachments';
/** Its presence asks the run's process to stop. */
export const STOP_FILE = 'stop';
/** Names the process that is starting the run, until the journal does. */
export const STARTER_FILE = 'starter';

function stem({ position, afterSkip, agent }: StageRun): string {
  return `${String(position + (afterSkip ? 2 : 1)).padStart(2, '0')}-${agent}`;
}

export function handoffFile(stage: StageRun): string {
  return `${stem(stage)}.json`;
}

export function supersededFile(stage: StageRun): string {
  return `superseded/${stem(stage)}.cycle-${stage.cycle}.json`;
}

/** Where a stage's handoff is now. */
export function currentHandoffFile(run: Run, stage: StageRun): string {
  const superseded = run.stages.some(
    (other) => other.position === stage.position && other.cycle > stage.cycle && other.result !== null,
  );
  return superseded ? supersededFile(stage) : (stage.result?.file ?? handoffFile(stage));
}

export function reworkFile(cycle: number): string {
  return `rework-${cycle}.json`;
}

export function instructionsFile(stage: StageRun): string {
  return `briefs/${stem(stage)}.instructions.md`;
}

export function schemaFile(stage: StageRun): string {
  return `briefs/${stem(stage)}.schema.json`;
}

/** The fingerprints of the lines that a stage read. */
export function readsFile(stage: StageRun): string {
  return `${LOG_FOLDER}/${stem(stage)}.cycle-${stage.cycle}.reads`;
}

/** Messages count from 1 in each stage and cycle. The first is the brief. */
export function messageFile(stage: StageRun, message: number): string {
  return `briefs/${stem(stage)}.cycle-${stage.cycle}.${message}.md`;
}

export function returnedFile(stage: StageRun): string {
  return `returned/${stem(stage)}.cycle-${stage.cycle}.${stage.messages}.json`;
}

export function transcriptFile(stage: StageRun, message: number): string {
  return `${LOG_FOLDER}/${stem(stage)}.cycle-${stage.cycle}.${message}.jsonl`;
}

/** The file for the run's next measurement. */
export function measurementFile(run: Run): string {
  return `evidence/${run.measurements + 1}.json`;
}

export function leftOutFile(run: Run, as: string): string {
  return `left-out/${as}.${run.trimming.leftOut.filter((group) => group.as === as).length + 1}.patch`;
}

/** Under `refs/neuralrelay/`. */
export function snapshotsRef(id: string): string {
  return `${id}/snapshots`;
}

/** The base of the change that a run was given. */
export function givenRef(id: string): string {
  return `${id}/given`;
}

export function recoveryRef(id: string): string {
  return `${id}/before-undo`;
}

/** What a worktree had in no commit when it was removed. */
export function savedRef(id: string): string {
  return `${id}/saved`;
}

/** What whoever does a handed-out stage needs, from the project's root. The first message is the brief. */
export function handout(run: Run, stage: StageRun): { instructions: string; messages: string[]; schema: string } {
  const path = (file: string): string => `${run.plan.settings.handoffDir}/${run.id}/${file}`;
  return {
    instructions: path(instructionsFile(stage)),
    messages: Array.from({ length: stage.messages }, (_, at) => path(messageFile(stage, at + 1))),
    schema: path(schemaFile(stage)),
  };
}
