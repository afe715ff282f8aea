import type { TimedCall } from '../chain/run.ts';
import type { Finding } from '../protocol/claims.ts';
import { isCodeFile } from '../protocol/file-kinds.ts';
import { changeType, type FileChange } from '../protocol/tree.ts';

/** Covers coarse file times, and the delay between a call and our hearing of it. */
const SLACK_MS = 2000;

export interface SeenChange extends FileChange {
  /** When the file last changed, in epoch milliseconds. For a deleted file, when its folder did. */
  changedAt: number;
}

export interface Attribution {
  edits: FileChange[];
  findings: Finding[];
}

/**
 * Sorts the changes since the last snapshot into the agent's, the checks' by-products, and those that no tool call
 * explains, which may be the user's.
 */
export function attribute(
  changes: readonly SeenChange[],
  calls: readonly TimedCall[],
  context: { stage: string; byproducts: readonly string[] },
): Attribution {
  const ran = calls.filter((call) => call.ran);
  const edited = new Set(ran.filter((call) => call.effect === 'edit').map((call) => call.path?.toLowerCase()));
  const windows = ran
    .filter((call) => call.effect === 'any')
    .map(({ startedAt, endedAt }) => ({
      from: Date.parse(startedAt) - SLACK_MS,
      to: Date.parse(endedAt ?? startedAt) + SLACK_MS,
    }));
  // A folder's time moves with every later change in it, so it gives a deletion no upper bound.
  const byCommand = ({ changedAt, after }: SeenChange): boolean =>
    windows.some(({ from, to }) => changedAt >= from && (after === null || changedAt <= to));

  const attribution: Attribution = { edits: [], findings: [] };
  for (const seen of changes) {
    const change = { path: seen.path, before: seen.before, after: seen.after };
    // In lower case, because a file system may take the agent's spelling of a name for the one on disk.
    if (edited.has(seen.path.toLowerCase())) attribution.edits.push(change);
    else if (context.byproducts.includes(seen.path)) continue;
    else if (byCommand(seen)) attribution.edits.push(change);
    else
      attribution.findings.push(
        unexplained(change, context.stage, "during the run, and no agent's tool call explains that"),
      );
  }
  return attribution;
}

/** Sorts what changed while the checks ran. Checks seldom edit code that was there, so the user may have. */
export function attributeToChecks(
  changes: readonly FileChange[],
  stage: string,
): { byproducts: string[]; findings: Finding[] } {
  return {
    byproducts: changes.map((change) => change.path).filter((path) => !isCodeFile(path)),
    findings: changes
      .filter((change) => isCodeFile(change.path) && change.before !== null)
      .map((change) => unexplained(change, stage, 'while the checks ran')),
  };
}

function unexplained(change: FileChange, stage: string, when: string): Finding {
  return {
    code: 'tree_changed',
    stage,
    subject: change.path,
    message: `It was ${changeType(change)} ${when}. It is left as it is.`,
    blocking: false,
    resolved: false,
    measured: false,
  };
}
