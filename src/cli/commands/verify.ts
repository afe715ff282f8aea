import { dirname, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Run } from '../../chain/run.ts';
import type { ChainStore } from '../../chain/store.ts';
import { readNote } from '../../config/input.ts';
import { findProjectRoot } from '../../config/project-root.ts';
import { isFolder } from '../../project/paths.ts';
import type { ChangeRequest } from '../../protocol/given.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { StoppedEarly, UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { chainMarkdown } from '../../views/chain/markdown.ts';
import { spelledOut } from '../../views/layout/document.ts';
import { outcomeText } from '../../views/outcome.ts';
import { runJson } from '../../views/run-json.ts';
import { annotationsOf, sarifOf, toPost, withoutCommands } from '../../views/verify/reports.ts';
import { canAsk, userAgrees } from '../driving/ask.ts';
import { type DrivingFlags, driveFromCli } from '../driving/drive.ts';
import { print } from '../output.ts';
import { withUsableRunners } from '../runner-choice.ts';
import { type VerifyOptions, verifyRequest } from '../verify-request.ts';

interface VerifyFlags extends Omit<VerifyOptions, 'cwd'>, DrivingFlags {
  yes?: boolean;
  /** A file. */
  sarif?: string;
}

const PULL_REQUEST = /^(#?\d+|https?:\/\/\S+)$/;

export async function verify(words: string[], flags: VerifyFlags): Promise<number> {
  const cwd = process.cwd();
  if (flags.sarif !== undefined && !isFolder(dirname(resolve(flags.sarif))))
    throw new UserError(
      `--sarif: the folder of ${oneLine(flags.sarif)} does not exist. Make it, or name another file.`,
    );
  const [first = '', ...others] = words;
  const isPull = PULL_REQUEST.test(first);
  const task = await readNote({ words: isPull ? others : words, cwd });
  if (task !== '' && !flags.review && !flags.fix)
    throw new UserError(
      `Words are for the agents of --review or --fix. To compare with "${oneLine(task, 60)}", give it as --base.`,
    );
  const pull = isPull && (await agreedPullRequest(findProjectRoot(cwd), first, flags));
  const asked = verifyRequest({ ...flags, ...pull, cwd, task });
  const request = asked.plan.stages.length > 0 ? await withUsableRunners(asked, flags.runner) : asked;
  return driveFromCli({ start: request }, flags, (run, store) => showVerified(run, store, flags));
}

/** Nothing of the pull request is read as config, or run, before this returns. */
async function agreedPullRequest(root: string, given: string, flags: VerifyFlags): Promise<ChangeRequest> {
  if (flags.commit !== undefined) throw new UserError('Give a pull request or --commit, but not both.');
  // Loaded only here, since it brings a Markdown parser.
  const { pullRequestChange } = await import('../../github/pull-request-change.ts');
  const { url, author, byStranger, change } = await pullRequestChange(root, given);
  if (byStranger && !flags.yes) {
    const risk = `${url}, by ${oneLine(author)}, comes from outside the project. To verify it runs its code as you, with your files and logins in reach.\nRead it first: git diff ${change.base.slice(0, 12)} ${change.commit.slice(0, 12)}`;
    if (!canAsk() || flags.json || flags.markdown) throw new UserError(`${risk}\nNothing was run. Add --yes to go on.`);
    if (!(await userAgrees(`${risk}\nRun it?`))) throw new StoppedEarly('Nothing was run.');
  }
  return flags.base === undefined ? change : { ...change, base: flags.base, names: { head: change.names.head } };
}

async function showVerified(run: Run, store: ChainStore, { json, markdown, sarif }: VerifyFlags): Promise<void> {
  const isOnGitHub = process.env.GITHUB_ACTIONS === 'true';
  if (json) {
    // The same value, in a spelling that no runner takes for a command.
    print(spelledOut(JSON.stringify(runJson(run, store), null, 2)).replaceAll('##[', String.raw`#\u0023[`));
  } else {
    const text = markdown ? await chainMarkdown(run, store, LIMITS.postingBytes - 1) : outcomeText(run);
    print(isOnGitHub ? withoutCommands(text) : text);
  }
  if (sarif === undefined && !isOnGitHub) return;
  const posted = await toPost(run, store);
  if (sarif !== undefined) await writeFileAtomic(sarif, `${JSON.stringify(sarifOf(posted), null, 2)}\n`);
  // The runner reads both streams, and stdout may be going to a file.
  if (isOnGitHub) for (const line of annotationsOf(posted)) process.stderr.write(`${line}\n`);
}
