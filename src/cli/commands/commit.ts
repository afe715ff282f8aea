import { chainFolder, inspectRun } from '../../chain/store.ts';
import { commitRun, whyNotCommit } from '../../engine/commit.ts';
import { changeType } from '../../protocol/tree.ts';
import { UserError } from '../../support/errors.ts';
import { listSome, oneLine, printable } from '../../support/text.ts';
import { changeItem, outputBlocks, warningItem } from '../../views/evidence.ts';
import { list, section } from '../../views/layout/compose.ts';
import { type JsonFlag, show } from '../output.ts';
import { chooseOwnRun, currentStore, offerOtherRuns } from '../project.ts';

type CommitFlags = JsonFlag & { message?: string; dryRun?: boolean };

export async function commit(wanted: string | undefined, flags: CommitFlags): Promise<void> {
  if (flags.message?.trim() === '') throw new UserError('-m needs a message, such as -m "Add the export".');
  const store = await currentStore();
  const id = chooseOwnRun(store, wanted);
  const why = wanted === undefined && whyNotCommit(inspectRun(chainFolder(store, id)).run);
  if (why) offerOtherRuns(store, why, (other) => other.edits.length > 0 && !whyNotCommit(other));
  const onOutput = (text: string): void => void process.stderr.write(printable(text));
  const { commit: made, message, changes, left } = await commitRun(store, id, { ...flags, onOutput });
  const files = changes.map((change) => ({ path: change.path, change_type: changeType(change) }));
  const [subject = ''] = message.trim().split('\n');
  const stays = `Your own work stays uncommitted, though the checks may have run with it: ${oneLine(listSome(left, 5))}`;
  show(flags, { id, commit: made, message, files, left_uncommitted: left }, [
    ...section('Message', made ? [] : outputBlocks(message)),
    ...section(
      made ? `Committed as ${made.slice(0, 7)}: ${oneLine(subject)}` : 'Would commit',
      list([changes.map(changeItem), left.length > 0 && warningItem(stays)]),
    ),
  ]);
}
