import { currentHandoffFile } from '../../chain/layout.ts';
import type { Run } from '../../chain/run.ts';
import type { ChainStore } from '../../chain/store.ts';
import { diffOf, type RunPatches } from '../../engine/diff.ts';
import { secretsOf } from '../../project/secrets/detector.ts';
import { pageToPost } from '../../views/chain/markdown.ts';
import { chainDocument, diffSections } from '../../views/chain/run-chain.ts';
import { handoffWithoutUsage, projectHidesUsage, runWithoutUsage } from '../../views/hidden-usage.ts';
import { type Document, paragraph, section } from '../../views/layout/document.ts';
import { markdownText } from '../../views/layout/markdown.ts';
import { PAGE_WIDTH, screenOf } from '../../views/layout/screen.ts';
import { terminalText } from '../../views/layout/terminal.ts';
import { emptyJson, runJson } from '../../views/run-json.ts';
import { print, printJson } from '../output.ts';
import { chooseChain, currentStore, emptyText } from '../project.ts';

interface ChainFlags {
  diff?: boolean;
  markdown?: boolean;
  json?: boolean;
}

export async function chain(wanted: string | undefined, flags: ChainFlags): Promise<number> {
  const store = await currentStore();
  const found = chooseChain(store, wanted);
  if (found.kind === 'empty') {
    if (flags.json) printJson({ ...emptyJson(found), handoffs: [] });
    else print(emptyText(found));
    return 0;
  }
  const run = projectHidesUsage(store.root) ? runWithoutUsage(found.run) : found.run;
  const diff = flags.diff ? await diffOf(run, store) : undefined;
  if (flags.json) {
    printJson({ ...runChainJson(run, store), ...(diff && { diff: 'patches' in diff ? diff.patches : null }) });
    return 0;
  }
  const document = flags.markdown
    ? await documentToPost(run, store, diff)
    : [...chainDocument(run, Date.now()), ...diffDocument(diff)];
  print(flags.markdown ? markdownText(document) : terminalText(document, screenOf(process.stdout, PAGE_WIDTH)));
  return 0;
}

async function documentToPost(run: Run, store: ChainStore, diff: RunPatches | undefined): Promise<Document> {
  const story = await pageToPost(run, store);
  if (!diff || !('patches' in diff)) return [...story, ...diffDocument(diff)];
  const secrets = await secretsOf(store.root);
  return [...story, ...diffSections(diff.patches.map((patch) => ({ ...patch, text: secrets.mask(patch.text) })))];
}

function diffDocument(diff: RunPatches | undefined): Document {
  if (diff === undefined) return [];
  return 'patches' in diff ? diffSections(diff.patches) : section('Diff', [paragraph(diff.whyNot)]);
}

function runChainJson(run: Run, store: ChainStore): Record<string, unknown> {
  const handoffs = run.stages.flatMap((stage) => {
    if (stage.result === null) return [];
    const { handoff } = stage.result;
    return {
      stage: stage.name,
      cycle: stage.cycle,
      file: currentHandoffFile(run, stage),
      handoff: run.plan.settings.tokenTracking ? handoff : handoffWithoutUsage(handoff),
    };
  });
  return { ...runJson(run, store), handoffs };
}
