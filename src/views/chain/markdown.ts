// A run as Markdown, which is made to be posted: it names no folder or secret of this machine.

import { redacted } from '../../chain/redaction.ts';
import type { Run } from '../../chain/run.ts';
import type { ChainStore } from '../../chain/store.ts';
import type { RunPatches } from '../../engine/diff.ts';
import { secretsOf } from '../../project/secrets/detector.ts';
import { projectHidesUsage, runWithoutUsage } from '../hidden-usage.ts';
import type { Document } from '../layout/document.ts';
import { markdownWithin } from '../layout/markdown.ts';
import { chainPage, diffSections } from './run-chain.ts';

export async function pageToPost(run: Run, { root }: ChainStore, diff?: RunPatches): Promise<Document> {
  const page = chainPage(await redacted(projectHidesUsage(root) ? runWithoutUsage(run) : run, root), Date.now());
  if (!diff || !('patches' in diff)) return [...page, ...diffSections(diff)];
  const secrets = await secretsOf(root);
  const patches = diff.patches.map((patch) => ({ ...patch, text: secrets.mask(patch.text) }));
  return [...page, ...diffSections({ patches })];
}

export async function chainMarkdown(run: Run, store: ChainStore, limitBytes: number): Promise<string> {
  const whenCut = `The rest does not fit here. It is in the output of: neuralrelay chain ${run.id}`;
  return markdownWithin(await pageToPost(run, store), limitBytes, whenCut);
}
