import { rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { namesIn } from '../../project/paths.ts';
import { orUndefined } from '../../support/errors.ts';
import type { ToolUse } from '../runner.ts';
import { describeCall } from '../tool-calls.ts';

/**
 * The client writes a file as `NAME.tmp.PID.RANDOM`, then renames it. One that it was cut off in the middle of, by a
 * kill or by its budget, would stay in the user's tree. `unfinished` are the calls that have had no result.
 */
export function removeHalfWritten(unfinished: Iterable<ToolUse>, root: string): void {
  for (const use of unfinished) {
    const { effect, path } = describeCall(use, root);
    if (effect !== 'edit' || !path) continue;
    const folder = join(root, dirname(path));
    const copies = namesIn(folder).filter((name) => /^(.*)\.tmp\.\d+\.[\da-f]{8,}$/.exec(name)?.[1] === basename(path));
    // What is left is reported as an unexplained change.
    for (const name of copies) orUndefined(() => rmSync(join(folder, name)));
  }
}
