import { type MeasuredTest, type Measurement, nameParts, testId } from '../../protocol/evidence.ts';

export interface TestIndex {
  /** False where no check is itemised, or a file did not load, so that a test which is not listed may yet exist. */
  complete: boolean;
  byId(id: string): MeasuredTest | undefined;
  /** By id, former id, full name, title, `file::name`, or the suite or parametrised test that holds several. */
  find(citation: string): MeasuredTest[];
  /** The tests that this run wrote in a file. Its old ones say nothing of the change, and may have been red before. */
  inFile(path: string): MeasuredTest[];
}

export function indexTests({ tests, checks, unloaded }: Pick<Measurement, 'tests' | 'checks' | 'unloaded'>): TestIndex {
  const byId = new Map<string, MeasuredTest>();
  for (const test of tests) for (const id of test.formerly ?? []) byId.set(id, test);
  for (const test of tests) {
    // Two checks may run one test. It has passed only if it passed in both.
    const twin = byId.get(testId(test));
    if (twin?.status !== 'failed' || testId(twin) !== testId(test)) byId.set(testId(test), test);
  }
  const inFile = (path: string): MeasuredTest[] => tests.filter((test) => isSameFile(test.file, path));
  const find = (citation: string): MeasuredTest[] => {
    const known = byId.get(citation);
    if (known) return [known];
    const [file = '', ...name] = citation.split('::');
    const inNamedFile = name.length > 0 ? inFile(file) : [];
    // What stands before "::" may also be a class or a module.
    return inNamedFile.length > 0 ? named(inNamedFile, name.join('::')) : named(tests, citation);
  };
  const complete = unloaded.length === 0 && checks.some((check) => check.counts !== null);
  return { complete, byId: (id) => byId.get(id), find, inFile: (path) => inFile(path).filter(isWritten) };
}

function isWritten(test: MeasuredTest): boolean {
  return (
    test.atBase === null ||
    (test.atBase === 'passed' && (test.status === 'failed' || test.passesWithoutChange !== undefined))
  );
}

function isSameFile(file: string, cited: string): boolean {
  const path = cited.trim().replaceAll('\\', '/').replace(/^\.\//, '');
  return file === path || file.endsWith(`/${path}`) || path.endsWith(`/${file}`);
}

/** The closest kind of match wins, so that a title is never taken for the start of a longer one. */
function named(tests: readonly MeasuredTest[], citation: string): MeasuredTest[] {
  const cited = plain(citation);
  const ways: ((test: MeasuredTest) => boolean)[] = [
    (test) => test.name === citation || test.title === citation,
    (test) => plain(test.name) === cited || plain(test.title) === cited,
    (test) => [test.name, test.title].some((name) => plain(name.replace(/(\[.*\]|\/.*)$/s, '')) === cited),
    (test) => nameParts(test.name).some((_, depth, parts) => plain(parts.slice(0, depth + 1).join(' ')) === cited),
  ];
  const matches = ways.map((way) => tests.filter(way)).find((found) => found.length > 0) ?? [];
  // Where old tests elsewhere share the title, the agent means the one written in this run.
  const written = matches.filter((test) => test.atBase === null);
  return written.length > 0 && new Set(matches.map((test) => test.file)).size > 1 ? written : matches;
}

/** Each runner joins a suite and a title in its own way. */
function plain(name: string): string {
  return name.replace(/(\s|>|›|::|\/|\.)+/g, ' ').trim();
}
