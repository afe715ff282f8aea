import type { FileChange, FileVersion } from '../../protocol/tree.ts';
import type { Repository } from './repository.ts';

type Version = FileVersion | null;
type Reverted = { version: Version } | { conflict: string };

const MERGE_CONFLICTS = {
  overlap: 'lines that the run changed, or lines next to them, have been changed since',
  binary: 'it is a binary file and has been changed since',
};

export function isSameVersion(a: Version, b: Version): boolean {
  return a?.blob === b?.blob && a?.mode === b?.mode;
}

/** What one file becomes when these edits of it, oldest first, are taken back and all others stay. */
export async function revertFile(repository: Repository, edits: FileChange[], current: Version): Promise<Reverted> {
  const steps = joinConsecutive(edits);
  const left = steps.at(-1)?.after ?? null;
  if (isSameVersion(current, left)) return undoSteps(repository, steps, current);

  // Where the file is back at an earlier state, the steps from there on are undone already.
  const backAt = edits.findIndex(({ before }) => isSameVersion(before, current));
  if (backAt !== -1) return undoSteps(repository, joinConsecutive(edits.slice(0, backAt)), current);

  const stepwise = await undoSteps(repository, steps, current);
  if ('version' in stepwise || steps.length === 1) return stepwise;
  // A file that was reverted before conflicts with the later steps, but not with all of them taken as one.
  const whole = await undoSteps(repository, steps, left);
  return 'version' in whole ? undoStep(repository, whole.version, left, current) : stepwise;
}

/** Edits with nobody else's between them are one edit, and what they add and remove again cannot conflict. */
export function joinConsecutive(edits: FileChange[]): FileChange[] {
  const steps: FileChange[] = [];
  for (const edit of edits) {
    const previous = steps.at(-1);
    if (previous && isSameVersion(previous.after, edit.before)) previous.after = edit.after;
    else steps.push({ ...edit });
  }
  return steps;
}

async function undoSteps(repository: Repository, steps: FileChange[], current: Version): Promise<Reverted> {
  let version = current;
  for (const { before, after } of steps.toReversed()) {
    const result = await undoStep(repository, before, after, version);
    if ('conflict' in result) return result;
    version = result.version;
  }
  return { version };
}

async function undoStep(repository: Repository, before: Version, after: Version, current: Version): Promise<Reverted> {
  if (isSameVersion(current, after) || isSameVersion(current, before)) return { version: before };
  if (isSameVersion(before, after)) return { version: current };
  if (before === null) return { conflict: 'the run created it, and it has been changed since' };
  if (after === null) return { conflict: 'the run deleted it, and another file is there now' };
  if (current === null) return { conflict: 'the run changed it, and it has been deleted since' };
  if ([before, after, current].some(({ mode }) => !mode.startsWith('100'))) {
    return { conflict: 'it is or was a link, and has been changed since' };
  }
  const mode = current.mode === after.mode ? before.mode : current.mode;
  if (current.blob === after.blob || current.blob === before.blob) return { version: { mode, blob: before.blob } };
  if (before.blob === after.blob) return { version: { mode, blob: current.blob } };
  const merge = await repository.mergeBlobs(after.blob, current.blob, before.blob);
  return 'blob' in merge ? { version: { mode, blob: merge.blob } } : { conflict: MERGE_CONFLICTS[merge.conflict] };
}
