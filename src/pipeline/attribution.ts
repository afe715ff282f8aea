import type { TimedCall } from '../chain/run.ts';
import { isCode } from '../project/files.ts';
import type { Finding } from '../protocol/claims.ts';
import { changeType, type FileChange } from '../protocol/tree.ts';
import { note } from './ledger/declarations.ts';

/** Covers coarse file times, and the delay between a call and our hearing of it. */
const SLACK_MS = 2000;

export interface SeenChange extends FileChange {
  /** When the file last changed, in epoch milliseconds. For a deleted file, when its folder did. */
  changedAt: number;
}

export interface Attribution {
  edits: FileChange[];
  /** Paths among the edits that changed again after the agent's last call that could have changed them. */
  shared: string[];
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
  const writing = calls.filter((call) => call.ran && call.effect !== 'none');
  const commands = writing.filter((call) => call.effect === 'any');
  const began = (call: TimedCall, time: number): boolean => time >= Date.parse(call.startedAt) - SLACK_MS;
  const over = (call: TimedCall, time: number): boolean => time > Date.parse(call.endedAt ?? call.startedAt) + SLACK_MS;
  const during = (some: readonly TimedCall[], time: number): boolean =>
    some.some((call) => began(call, time) && !over(call, time));
  // A deletion has only its folder's time, which any later write of the agent's may have moved.
  const byCommand = ({ changedAt, after }: SeenChange): boolean =>
    after === null
      ? commands.some((call) => began(call, changedAt)) && during(writing, changedAt)
      : during(commands, changedAt);

  const attribution: Attribution = { edits: [], shared: [], findings: [] };
  for (const seen of changes) {
    const { path, changedAt } = seen;
    const change = { path, before: seen.before, after: seen.after };
    // In lower case, because a file system may take the agent's spelling of a name for the one on disk.
    const edits = writing.filter((call) => call.effect === 'edit' && call.path?.toLowerCase() === path.toLowerCase());
    if (edits.length === 0 && context.byproducts.includes(path)) continue;
    if (edits.length === 0 && !byCommand(seen)) {
      attribution.findings.push(
        unexplained(change, context.stage, "during the run, and no agent's tool call explains that"),
      );
      continue;
    }
    attribution.edits.push(change);
    if (seen.after !== null && [...edits, ...commands].every((call) => over(call, changedAt))) {
      attribution.shared.push(path);
      attribution.findings.push(unexplained(change, context.stage, 'by the agent, and changed again by someone else'));
    }
  }
  return attribution;
}

/** Sorts what changed while the checks ran. Checks seldom edit code that was there, so the user may have. */
export function attributeToChecks(
  changes: readonly FileChange[],
  stage: string,
): { byproducts: string[]; findings: Finding[] } {
  return {
    byproducts: changes.map((change) => change.path).filter((path) => !isCode(path)),
    findings: changes
      .filter((change) => isCode(change.path) && change.before !== null)
      .map((change) => unexplained(change, stage, 'while the checks ran')),
  };
}

function unexplained(change: FileChange, stage: string, when: string): Finding {
  const message = `It was ${changeType(change)} ${when}. It is left as it is.`;
  return { ...note('tree_changed', change.path, message), stage, resolved: false, measured: false };
}
