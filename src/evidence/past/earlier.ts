import type { Repository } from '../../project/git/repository.ts';
import type { Texts } from '../../project/imports.ts';
import type { Measurement } from '../../protocol/evidence.ts';
import type { FileChange, FileRules, TreeId } from '../../protocol/tree.ts';
import { pathsOf, type ReadText, readEdits } from '../sources/edits.ts';
import { withKinds } from '../sources/kinds.ts';
import type { Earlier } from './history.ts';

/** Reads each stored file once. */
export function textReader(repository: Repository): ReadText {
  const texts = new Map<string, Promise<string>>();
  return async (version) => {
    if (version === null || !version.mode.startsWith('100')) return '';
    const text = texts.get(version.blob) ?? repository.readBlob(version.blob).then(String);
    texts.set(version.blob, text);
    return text;
  };
}

/** How the agents have changed the tree since each earlier measurement. */
export async function readEarlier(
  repository: Repository,
  { tree, work, earlier, rules }: { tree: TreeId; work: FileChange[]; earlier: Measurement[]; rules?: FileRules },
): Promise<Earlier[]> {
  const read = textReader(repository);
  const [base] = earlier;
  if (base === undefined) return [];
  const worked = new Set(pathsOf(work));
  const differences = await repository.changes(base.tree, tree);
  const changedByOthers = new Set(pathsOf(differences).filter((path) => !worked.has(path)));
  const ranAsTests = new Set(earlier.flatMap(({ tests, unloaded }) => [...tests.map(({ file }) => file), ...unloaded]));
  const textsOf = (id: TreeId, changes: FileChange[], side: 'before' | 'after'): Texts => {
    const changed = new Map(changes.map((change) => [change.path, change[side]]));
    return {
      mentioning: (words) => repository.mentioning(id, words, ['']),
      // To list a large tree takes long, and most questions are about the changed files.
      read: async (path) =>
        read((changed.has(path) ? changed.get(path) : (await repository.list(id)).get(path)) ?? null),
    };
  };
  const stages: Earlier[] = [];
  for (const measurement of earlier) {
    // Not only the paths in `work`: a file that one stage made and the next removed is no part of the net change.
    const changes = await repository.changes(measurement.tree, tree);
    const own = changes.filter(({ path }) => !changedByOthers.has(path));
    const [before, after] = [textsOf(measurement.tree, own, 'before'), textsOf(tree, own, 'after')];
    const files = await withKinds(own, { before, after, ranAsTests, rules });
    stages.push({ measurement, files, edits: await readEdits(files, read), changedByOthers });
  }
  return stages;
}
