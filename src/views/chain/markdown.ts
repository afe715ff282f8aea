// A run as Markdown, which is made to be posted: it names no folder or secret of this machine.

import { redacted } from '../../chain/redaction.ts';
import type { Run } from '../../chain/run.ts';
import type { ChainStore } from '../../chain/store.ts';
import { projectHidesUsage, runWithoutUsage } from '../hidden-usage.ts';
import type { Document } from '../layout/document.ts';
import { markdownWithin } from '../layout/markdown.ts';
import { chainPage } from './run-chain.ts';

export async function pageToPost(run: Run, { root }: ChainStore): Promise<Document> {
  return chainPage(await redacted(projectHidesUsage(root) ? runWithoutUsage(run) : run, root), Date.now());
}

export async function chainMarkdown(run: Run, store: ChainStore, limitBytes: number): Promise<string> {
  const whenCut = `The rest does not fit here. It is in the output of: neuralrelay chain ${run.id}`;
  return markdownWithin(await pageToPost(run, store), limitBytes, whenCut);
}
