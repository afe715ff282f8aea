import { isOfTestsIn, kindIn } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { isCode } from '../../project/files.ts';
import type { Repository } from '../../project/git/repository.ts';
import { type Definition, definitionsIn } from '../../project/syntax/definitions.ts';
import type { FileVersion } from '../../protocol/tree.ts';
import { isWithheldPath, isWithheldText } from './withheld.ts';

export interface SourceFile {
  path: string;
  lines: string[];
  /** Parsed at the first call. */
  definitions(): Promise<Definition[]>;
}

/** The files that a brief may show. They come from a snapshot, which holds no ignored file. */
export interface Sources {
  isOfTests(path: string): boolean;
  /** The paths of the tests and their helpers. */
  testCode(): Promise<string[]>;
  /** Undefined for a file that is missing, a link, or withheld. */
  open(path: string): Promise<SourceFile | undefined>;
  /** The files with one of these endings that have one of these words. */
  mentioning(words: readonly string[], extensions: readonly string[]): Promise<string[]>;
}

const LARGEST_BYTES = 1_000_000;
const LINK = '120000';

export function sourcesOf(run: Run, repository: Repository, mask: (text: string) => string): Sources {
  const { tree } = run;
  let listing: Promise<ReadonlyMap<string, FileVersion>> | undefined;
  const list = (): Promise<ReadonlyMap<string, FileVersion>> => {
    listing ??= repository.list(tree);
    return listing;
  };
  let testCode: Promise<string[]> | undefined;
  const opened = new Map<string, Promise<SourceFile | undefined>>();

  async function read(path: string): Promise<SourceFile | undefined> {
    const version = (await list()).get(path);
    if (version === undefined || version.mode === LINK || isWithheldPath(path)) return undefined;
    if (['generated', 'lockfile'].includes(kindIn(run, path))) return undefined;
    const bytes = await repository.readBlob(version.blob);
    const text = bytes.length > LARGEST_BYTES ? undefined : bytes.toString('utf8');
    return text === undefined || isWithheldText(text) ? undefined : sourceFile(path, mask(text));
  }

  return {
    isOfTests: (path) => isOfTestsIn(run, path),
    testCode() {
      testCode ??= list().then((all) => [...all.keys()].filter((path) => isOfTestsIn(run, path) && isCode(path)));
      return testCode;
    },
    open(path) {
      if (!opened.has(path)) opened.set(path, read(path));
      return opened.get(path) ?? read(path);
    },
    mentioning: (words, extensions) => repository.mentioning(tree, words, extensions),
  };
}

function sourceFile(path: string, text: string): SourceFile {
  let parsed: Promise<Definition[]> | undefined;
  return {
    path,
    lines: text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/),
    definitions() {
      parsed ??= definitionsIn(path, text);
      return parsed;
    },
  };
}
