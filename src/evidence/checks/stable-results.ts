import { tmpdir } from 'node:os';
import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { pathSpellings } from '../../project/copy/relocation.ts';
import { type TestResult, testId } from '../../protocol/evidence.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { clip, literally, oneLine, printable } from '../../support/text.ts';
import type { Point, Reach } from '../coverage/reach.ts';
import type { ReportedTest } from '../test-runners/observing/report.ts';
import type { TraceEntry } from '../test-runners/tracing/traces.ts';

const MESSAGE_LINES = 14;
const MESSAGE_CHARACTERS = 1200;
const LONGEST_TITLE = 400;
const FOREIGN_FRAME = /^\s*at .*(node_modules|node:|observe-node|<anonymous>\)?$)/;

/** Paths, names and messages that are the same in every run and in every copy of the project. */
export class Stabiliser {
  private readonly rootPattern: RegExp;
  private readonly temporaryPattern = new RegExp(`${literally(tmpdir())}[\\\\/][\\w-]{7,}(?![\\w.-])`, 'g');

  /** `root` has no symbolic links in it, as the paths that runners give have none. */
  constructor(private readonly root: string) {
    const spellings = [pathToFileURL(root).href, ...pathSpellings(root)].map(literally).join('|');
    this.rootPattern = new RegExp(`(${spellings})([\\\\/]|(?![\\w-]))`, 'g');
  }

  path(file: string): string {
    return isAbsolute(file) ? relative(this.root, file).replaceAll(sep, '/') || '.' : file;
  }

  text(text: string): string {
    return printable(text)
      .replace(this.rootPattern, (_all, _root, separator) => (separator ? '' : '.'))
      .replace(this.temporaryPattern, '<tmp>');
  }

  message(text: string): string {
    const lines = this.text(text)
      .split('\n')
      .filter((line) => line.trim() !== '' && !FOREIGN_FRAME.test(line));
    return clip(lines.slice(0, MESSAGE_LINES).join('\n').trim(), MESSAGE_CHARACTERS);
  }

  /** Ordered by file. Tests of one name are numbered in the order of the report. */
  tests(reported: readonly ReportedTest[]): TestResult[] {
    const tests = reported
      .map((test) => this.test(test))
      .sort((a, b) => Number(a.file > b.file) - Number(a.file < b.file));
    const taken = new Set(tests.map(testId));
    const lastNumber = new Map<string, number>();
    return tests.map((test) => {
      const id = testId(test);
      let number = (lastNumber.get(id) ?? 0) + 1;
      while (number > 1 && taken.has(`${id} (${number})`)) number += 1;
      lastNumber.set(id, number);
      return number === 1 ? test : { ...test, name: `${test.name} (${number})` };
    });
  }

  /** With one stretch for each test or suite, however often it was entered. */
  reach(points: Point[], entries: readonly TraceEntry[]): Reach {
    const traced = entries.flatMap((entry) => ('ran' in entry ? [entry] : []));
    const stretches = [...groupBy(traced, ({ file, titles }) => JSON.stringify([file, titles])).values()].map((own) => {
      const [{ file, titles }] = own;
      return {
        file: file && this.path(file),
        name: this.titles(titles).join(' > ') || undefined,
        ran: unique(own.flatMap(({ ran }) => ran)),
        isPartial: own.some(({ isPartial }) => isPartial) || undefined,
        isPooled: own.some(({ isPooled }) => isPooled) || undefined,
      };
    });
    return { points, stretches };
  }

  private titles(titles: readonly string[]): string[] {
    return titles.map((title) => oneLine(this.text(String(title)), LONGEST_TITLE));
  }

  private test({ file, titles, status, message, isFault }: ReportedTest): TestResult {
    const parts = this.titles(titles);
    const test = {
      file: this.path(file),
      name: parts.join(' > '),
      title: parts.at(-1) ?? '',
      status,
      ...(isFault && { isFault }),
    };
    return status === 'failed' && message ? { ...test, message: this.message(message) } : test;
  }
}
