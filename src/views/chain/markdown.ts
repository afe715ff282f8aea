// A run as Markdown, which is made to be posted: it names no folder or secret of this machine.

import { redacted, secretsOfRun } from '../../chain/redaction.ts';
import type { Run } from '../../chain/run.ts';
import type { ChainStore } from '../../chain/store.ts';
import type { RunPatches } from '../../engine/diff.ts';
import type { FilePatch } from '../../project/git/patch.ts';
import { mayHoldSecrets } from '../../project/secrets/paths.ts';
import { encryptedAmong, untrackedAmong } from '../../project/secrets/unpublished.ts';
import { listSome, oneLine } from '../../support/text.ts';
import { projectHidesUsage, runWithoutUsage } from '../hidden-usage.ts';
import { paragraph, section } from '../layout/compose.ts';
import type { Document } from '../layout/document.ts';
import { markdownWithin } from '../layout/markdown.ts';
import { chainPage, diffSections } from './run-chain.ts';

async function diffToPost(run: Run, root: string, diff?: RunPatches): Promise<Document> {
  if (!diff || !('patches' in diff)) return diffSections(diff);
  const { patches, unshown } = await patchesToPost(run, root, diff.patches);
  const named = unshown.length > 0 ? [paragraph(`These may hold secrets: ${oneLine(listSome(unshown, 20))}`)] : [];
  return [
    ...(patches.length === 0 && unshown.length > 0 ? [] : diffSections({ patches })),
    ...section('Not shown', named),
  ];
}

/** Files such as `.env`, and those that git ignores or encrypts, are only named: not every secret in one can be told. */
export async function patchesToPost(
  run: Run,
  root: string,
  all: readonly FilePatch[],
): Promise<{ patches: FilePatch[]; unshown: string[] }> {
  const { mask } = await secretsOfRun(run, root);
  const paths = all.map(({ path }) => path);
  const [encrypted, { ignored }] = [await encryptedAmong(root, paths), await untrackedAmong(root, paths)];
  const unshown = paths.filter((path) => mayHoldSecrets(path) || encrypted.has(path) || ignored.has(path));
  const shown = all.filter(({ path }) => !unshown.includes(path));
  return {
    patches: shown.map((patch) => ({ ...patch, path: mask(patch.path), text: mask(patch.text) })),
    unshown: unshown.map((path) => mask(path)),
  };
}

export async function chainMarkdown(
  run: Run,
  { root }: ChainStore,
  limitBytes: number,
  diff?: RunPatches,
  verbose = false,
): Promise<string> {
  const rest = `It is all in the output of: neuralrelay chain ${run.id} --verbose${diff ? ' --diff' : ''}`;
  const shown = await redacted(projectHidesUsage(root) ? runWithoutUsage(run) : run, root);
  const page = chainPage(shown, Date.now(), { diff: await diffToPost(run, root, diff), verbose });
  return markdownWithin(page, limitBytes, rest);
}
