import { cleanRuns } from '../../clean/clean.ts';
import { cleanDocument, cleanJson } from '../../clean/view.ts';
import { type JsonFlag, show } from '../output.ts';
import { currentStore } from '../project.ts';
import { parseWhen } from '../when.ts';

export async function clean(flags: JsonFlag & { olderThan: string; dryRun?: boolean }): Promise<void> {
  const before = parseWhen('--older-than', flags.olderThan, Date.now());
  const dryRun = flags.dryRun ?? false;
  const cleaning = await cleanRuns(await currentStore(), { before, dryRun });
  show(flags, cleanJson(cleaning, dryRun), cleanDocument(cleaning, dryRun));
}
