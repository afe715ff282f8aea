import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { repositoryOf } from '../../engine/locks.ts';
import { isInUsersGit, locateRepository } from '../../project/git/location.ts';
import { UserError } from '../../support/errors.ts';
import { hint, oneLine } from '../../support/text.ts';
import { type JsonFlag, show } from '../output.ts';
import { gateFolder } from '../plugin/gate/turn.ts';
import { currentStore } from '../project.ts';

export async function gate(wanted: 'on' | 'off' | undefined, flags: JsonFlag): Promise<void> {
  const store = await currentStore();
  const location = await locateRepository(store.root);
  if (!isInUsersGit(location)) throw new UserError(`The gate needs git, and ${oneLine(store.root)} is not under it.`);
  const folder = gateFolder(location);
  if (wanted === 'off') {
    if (process.env.CLAUDE_CODE_CHILD_SESSION && process.env.NEURALRELAY_HOST !== 'claude-code')
      throw new UserError('The gate is for the user to turn off, by typing `/neuralrelay gate off`.');
    rmSync(folder, { recursive: true, force: true });
  }
  if (wanted === 'on') {
    // The first snapshot of a large project is slow, and would hold up a prompt.
    await (await repositoryOf(store)).aside().snapshot();
    mkdirSync(folder, { recursive: true });
  }
  const on = existsSync(folder);
  const text = on
    ? `The gate is on in this clone. In Claude Code with the plugin, each turn that changes a file is verified before it ends.\n\`${hint('gate off')}\` turns it off.`
    : `The gate is off. \`${hint('gate on')}\` has each turn of Claude Code that changes a file verified before it ends.`;
  show(flags, { gate: on ? 'on' : 'off' }, text);
}
