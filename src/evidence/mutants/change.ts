// The mutants of a whole change, in the order in which a short budget is best spent.
import { isUtf8 } from 'node:buffer';
import type { Repository } from '../../project/git/repository.ts';
import type { Marks } from '../../project/hunks.ts';
import { groupBy, surplus } from '../../support/collections.ts';
import { type Earlier, sourcePatches } from '../past/history.ts';
import { languageOf, type MadeMutant, makeMutants, TELLING } from './make.ts';

/** Code that nobody expects the tests to hold to account. */
const ASIDE = /(^|\/)(examples?|demos?|docs?|bench(es|marks?)?|migrations)\/|\.(stories|bench)\.|(^|\/)build\.rs$/;
const GENERATED = /\bDO NOT EDIT\b|@generated\b/;

export async function mutantsOfChange(
  base: Earlier,
  repository: Repository,
): Promise<{ texts: Map<string, string>; mutants: MadeMutant[] }> {
  const isWanted = (path: string): boolean => languageOf(path) !== undefined && !ASIDE.test(path);
  const texts = new Map<string, string>();
  const mutants: MadeMutant[] = [];
  for (const { path, after, marks } of await sourcePatches(repository, base, isWanted)) {
    const bytes = after?.mode.startsWith('100') ? await repository.readBlob(after.blob) : Buffer.alloc(0);
    const text = String(bytes);
    // Any other encoding could not be written back as it was.
    if (!isUtf8(bytes) || GENERATED.test(text.slice(0, 1000))) continue;
    texts.set(path, text);
    mutants.push(...(await makeMutants(path, text, newLines(marks))));
  }
  return { texts, mutants: inTurns(mutants) };
}

/** A line that was only moved or indented is old code. */
function newLines({ added, removed }: Marks): Set<number> {
  const gone = [...removed.values()].flat().map((text): [number, string] => [0, text]);
  return new Set(surplus([...added], gone, ([, text]) => text.trim()).map(([line]) => line));
}

/** Every line has one tried before any has a second, and every file has its turn. */
export function inTurns(mutants: readonly MadeMutant[]): MadeMutant[] {
  const byLine = [...groupBy(mutants, ({ path, line }) => `${path}:${line}`).values()];
  const rounds = [byLine.map(([first]) => first), byLine.flatMap(([, ...rest]) => rest)];
  return rounds.flatMap((round) => {
    const best = round.toSorted((a, b) => TELLING.indexOf(a.kind) - TELLING.indexOf(b.kind));
    const turns = [...groupBy(best, ({ path }) => path).values()].flatMap((file) => [...file.entries()]);
    return turns.toSorted(([a], [b]) => a - b).map(([, mutant]) => mutant);
  });
}
