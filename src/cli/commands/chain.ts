import { asItStands } from '../../engine/as-it-stands.ts';
import { diffOf } from '../../engine/diff.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { chainMarkdown } from '../../views/chain/markdown.ts';
import { chainDocument, diffSections } from '../../views/chain/run-chain.ts';
import { projectHidesUsage, runWithoutUsage } from '../../views/hidden-usage.ts';
import { PAGE_WIDTH } from '../../views/layout/screen.ts';
import { chainJson, emptyJson } from '../../views/run-json.ts';
import { type JsonFlag, print, show } from '../output.ts';
import { chooseChain, currentStore, emptyText } from '../project.ts';

interface ChainFlags extends JsonFlag {
  diff?: boolean;
  markdown?: boolean;
  verbose?: boolean;
}

export async function chain(wanted: string | undefined, flags: ChainFlags): Promise<void> {
  const store = await currentStore();
  const found = chooseChain(store, wanted);
  if (found.kind === 'empty') return show(flags, { ...emptyJson(found), handoffs: [] }, emptyText(found));
  const run = await asItStands(projectHidesUsage(store.root) ? runWithoutUsage(found.run) : found.run, store);
  const diff = flags.diff ? await diffOf(run, store) : undefined;
  // One byte is for the newline at its end.
  if (flags.markdown && !flags.json)
    return print(await chainMarkdown(run, store, LIMITS.postingBytes - 1, diff, flags.verbose));
  const document = chainDocument(run, Date.now(), { diff: diffSections(diff), verbose: flags.verbose });
  show(flags, chainJson(run, store, diff), document, PAGE_WIDTH);
}
