import { isChainId, listKnownIds } from '../../chain/store.ts';
import { filesToAttach, unreadableText } from '../../config/attachments.ts';
import { readNote } from '../../config/input.ts';
import { watchWorkingTree } from '../../engine/locks.ts';
import { tellRun } from '../../engine/tell.ts';
import { whyNotTell } from '../../pipeline/resumption.ts';
import { UserError } from '../../support/errors.ts';
import { hint } from '../../support/text.ts';
import { toldDocument } from '../../views/requests.ts';
import { runJson } from '../../views/run-json.ts';
import { type JsonFlag, show, warn } from '../output.ts';
import { chooseOwnRun, currentStore, requireSoleRun, untilBegun } from '../project.ts';

interface TellFlags extends JsonFlag {
  attach?: string[];
  noteFile?: string;
}

export async function tell(words: string[], flags: TellFlags): Promise<void> {
  // Else an agent could put words in the user's mouth.
  if (process.env.NEURALRELAY_STAGE)
    throw new UserError('Only the user can send a note. Submit `blocked` to ask them.');
  const [cwd, store] = [process.cwd(), await currentStore()];
  const [first = '', ...rest] = words;
  const namesRun =
    isChainId(first) || (/^\d{8}[\d-]*$/.test(first) && listKnownIds(store).some((id) => id.startsWith(first)));
  const text = await readNote({ words: namesRun ? rest : words, taskFile: flags.noteFile, cwd, what: 'note' });
  const { attach, unreadable } = filesToAttach({ flags: flags.attach, text, cwd, root: store.root });
  if (text === '' && attach.length === 0)
    throw new UserError(`No note was given. Say it as in: ${hint('tell "keep the old flag working"')}`);

  // The run that is at work need not be the latest.
  const wanted = namesRun ? first : (await watchWorkingTree(store))();
  await untilBegun(store, wanted);
  const id = chooseOwnRun(store, wanted);
  if (!namesRun) requireSoleRun(store, id, (other) => whyNotTell(other) === undefined);
  const run = tellRun(store, id, [{ text, attach }]);
  unreadable.map(unreadableText).forEach(warn);
  show(flags, runJson(run, store), toldDocument(run));
}
