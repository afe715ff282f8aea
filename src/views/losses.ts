// The ignored files that a run destroyed. These are for the user alone: no brief and nothing that is posted names them.
import type { Loss } from '../protocol/kept.ts';
import { oneLine } from '../support/text.ts';
import { warningItem } from './evidence.ts';
import { list, section, someOf } from './layout/compose.ts';
import type { Document, Item } from './layout/document.ts';

const MOST_LINES = 12;

export function lossesSection(losses: readonly Loss[]): Document {
  return section('Ignored files', list(someOf(losses.map(lossItem), MOST_LINES)));
}

function lossItem(loss: Loss): Item {
  const { change, by, stage, earlier } = loss;
  const how = {
    agent: `${change} by ${stage}`,
    checks: `${change} while the checks ran after ${stage}`,
    unknown: `${change === 'removed' ? change : 'changed'} during ${stage}, perhaps not by the run`,
  }[by];
  const byUndo = by === 'unknown' ? 'Undo leaves that as it is.' : earlier && 'Undo brings that back.';
  const note = [byUndo, earlierVersions(loss)].filter(Boolean).join(' ');
  return warningItem(`${lostPaths(loss)}: ${oneLine(how)}`, [note]);
}

/** "a.json, b.json", or "5000 files in data/". */
export function lostPaths({ paths, files, folder }: Loss): string {
  const named = oneLine(paths.join(', '));
  if (files === paths.length) return named;
  return folder === './' ? `${named} and ${files - paths.length} more` : `${files} files in ${oneLine(folder)}`;
}

export function earlierVersions({ paths: [path = ''], files, folder, earlier }: Loss): string {
  if (earlier === null) return path.endsWith('/') ? 'It was empty.' : 'It could not be read, so there is no copy.';
  return `As it was: ${oneLine(earlier + (files === 1 ? path : folder.replace(/^\.\//, '')))}`;
}
