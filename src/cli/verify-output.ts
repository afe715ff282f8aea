import writeFileAtomic from 'write-file-atomic';
import type { Run } from '../chain/run.ts';
import type { ChainStore } from '../chain/store.ts';
import { LIMITS } from '../protocol/limits.ts';
import { chainMarkdown } from '../views/chain/markdown.ts';
import { spelledOut } from '../views/layout/document.ts';
import { outcomeText } from '../views/outcome.ts';
import { runJson } from '../views/run-json.ts';
import { annotationsOf, sarifOf, toPost, withoutCommands } from '../views/verify/reports.ts';
import { type JsonFlag, print } from './output.ts';

export interface VerifyFormats extends JsonFlag {
  markdown?: boolean;
  /** A file. */
  sarif?: string;
}

export async function showVerified(
  run: Run,
  store: ChainStore,
  { json, markdown, sarif }: VerifyFormats,
): Promise<void> {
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
