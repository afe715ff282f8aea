import { isOfTestsIn, kindIn } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { isCode } from '../../project/files.ts';
import type { Repository } from '../../project/git/repository.ts';
import { mayHoldSecrets } from '../../project/secrets/paths.ts';
import { type Definition, definitionsIn } from '../../project/syntax/definitions.ts';
import type { FileVersion } from '../../protocol/tree.ts';

export interface SourceFile {
  path: string;
  lines: string[];
  /** Parsed at the first call. */
  definitions(): Promise<Definition[]>;
}

const LARGEST_BYTES = 1_000_000;
const LINK = '120000';
const GENERATED_TEXT = /@generated\b|\bDO NOT EDIT\b/;

/** The files that a brief may show. They come from a snapshot, which holds no ignored file. */
export class Sources {
  private readonly opened = new Map<string, Promise<SourceFile | undefined>>();
  private all: string[] | undefined;
  private tests: string[] | undefined;

  constructor(
    private readonly run: Run,
    private readonly repository: Repository,
    private readonly listing: ReadonlyMap<string, FileVersion>,
    private readonly mask: (text: string) => string,
  ) {}

  isOfTests(path: string): boolean {
    return isOfTestsIn(this.run, path);
  }

  paths(): string[] {
    this.all ??= [...this.listing.keys()];
    return this.all;
  }

  /** The paths of the tests and their helpers. */
  testCode(): string[] {
    this.tests ??= this.paths().filter((path) => isCode(path) && this.isOfTests(path));
    return this.tests;
  }

  /** The files with one of these endings that have one of these words. */
  mentioning(words: readonly string[], extensions: readonly string[]): Promise<string[]> {
    return this.repository.mentioning(this.run.tree, words, extensions);
  }

  /** Undefined for a file that is missing, or that a brief never shows, whoever points at it. */
  open(path: string): Promise<SourceFile | undefined> {
    const file = this.opened.get(path) ?? this.read(path);
    this.opened.set(path, file);
    return file;
  }

  async openAll(paths: readonly string[]): Promise<SourceFile[]> {
    return (await Promise.all(paths.map((path) => this.open(path)))).filter((file) => file !== undefined);
  }

  private async read(path: string): Promise<SourceFile | undefined> {
    const version = this.listing.get(path);
    if (version === undefined || version.mode === LINK || path.startsWith('../')) return undefined;
    if (mayHoldSecrets(path) || ['generated', 'lockfile'].includes(kindIn(this.run, path))) return undefined;
    const bytes = await this.repository.readBlob(version.blob);
    if (bytes.length > LARGEST_BYTES || bytes.includes(0)) return undefined;
    const text = bytes.toString('utf8');
    return GENERATED_TEXT.test(text.split('\n', 5).join('\n')) ? undefined : sourceFile(path, this.mask(text));
  }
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

/** `flatMap`, for a function that takes its time. All run at once, and the order is kept. */
export async function flatMapAsync<T, R>(items: readonly T[], each: (item: T) => R[] | Promise<R[]>): Promise<R[]> {
  return (await Promise.all(items.map(async (item) => each(item)))).flat() as R[];
}
