import { currentHandoffFile } from '../../chain/layout.ts';
import type { LegacyChain } from '../../chain/legacy.ts';
import type { ReadableChain } from '../../chain/open.ts';
import { redacted } from '../../chain/redaction.ts';
import type { Run } from '../../chain/run.ts';
import type { ChainStore } from '../../chain/store.ts';
import { diffOf, type RunDiff } from '../../engine/diff.ts';
import { secretsOf } from '../../project/secrets/detector.ts';
import { legacyChainDocument, legacyJson } from '../../views/chain/legacy-chain.ts';
import { pageToPost } from '../../views/chain/markdown.ts';
import { chainDocument, diffSections } from '../../views/chain/run-chain.ts';
import { chainWithoutUsage, handoffWithoutUsage, projectHidesUsage } from '../../views/hidden-usage.ts';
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
  const shown = projectHidesUsage(store.root) ? chainWithoutUsage(found) : found;
  const diff = flags.diff ? await diffOf(shown, store) : undefined;
  if (flags.json) {
    const json = shown.kind === 'run' ? runChainJson(shown.run, store) : legacyChainJson(shown.chain, store);
    printJson({ ...json, ...(diff && { diff: 'patches' in diff ? diff.patches : null }) });
    return 0;
  }
  const document = await (flags.markdown ? documentToPost(shown, store, diff) : documentOf(shown, diff));
  print(flags.markdown ? markdownText(document) : terminalText(document, screenOf(process.stdout, PAGE_WIDTH)));
  return 0;
}

function documentOf(shown: ReadableChain, diff: RunDiff | undefined): Document {
  const story = shown.kind === 'run' ? chainDocument(shown.run, Date.now()) : legacyChainDocument(shown.chain);
  return [...story, ...diffDocument(diff)];
}

async function documentToPost(shown: ReadableChain, store: ChainStore, diff: RunDiff | undefined): Promise<Document> {
  const story =
    shown.kind === 'run'
      ? await pageToPost(shown.run, store)
      : legacyChainDocument(await redacted(shown.chain, store.root));
  if (!diff || !('patches' in diff)) return [...story, ...diffDocument(diff)];
  const secrets = await secretsOf(store.root);
  return [...story, ...diffSections(diff.patches.map((patch) => ({ ...patch, text: secrets.mask(patch.text) })))];
}

function diffDocument(diff: RunDiff | undefined): Document {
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

function legacyChainJson(legacy: LegacyChain, store: ChainStore): Record<string, unknown> {
  const handoffs = legacy.handoffs.map(({ agent, file, fields }) => ({
    stage: agent,
    cycle: 0,
    file,
    handoff: fields,
  }));
  return { ...legacyJson(legacy, store), handoffs };
}
