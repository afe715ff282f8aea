import { posix } from 'node:path';
import type { FileVersion } from '../../protocol/tree.ts';
import { decodeName, encodeName, recordStarts, toProjectPath } from './paths.ts';

const MODE_LENGTH = 6;
const TAB = 9;

/**
 * The files of a tree, by their paths from the project's root. It reads them from the output of `ls-tree -r -z`, which is
 * in the order of their bytes. A `Map` of a large tree takes far more memory, and a run lists many trees.
 */
export class Listing implements ReadonlyMap<string, FileVersion> {
  readonly size: number;
  private readonly starts: Uint32Array;

  constructor(
    private readonly output: Buffer,
    private readonly prefix: string,
    private readonly idLength: number,
  ) {
    this.starts = Uint32Array.from(recordStarts(output));
    this.size = this.starts.length;
  }

  get(path: string): FileVersion | undefined {
    const wanted = encodeName(path.startsWith('../') ? posix.join(this.prefix, path) : this.prefix + path);
    for (let [low, high] = [0, this.size]; low < high; ) {
      const middle = (low + high) >>> 1;
      const order = wanted.compare(this.output, ...this.nameAt(middle));
      if (order === 0) return this.versionAt(middle);
      if (order < 0) high = middle;
      else low = middle + 1;
    }
    return undefined;
  }

  has(path: string): boolean {
    return this.get(path) !== undefined;
  }

  *keys(): MapIterator<string> {
    for (let at = 0; at < this.size; at++) yield this.pathAt(at);
  }

  *values(): MapIterator<FileVersion> {
    for (let at = 0; at < this.size; at++) yield this.versionAt(at);
  }

  *entries(): MapIterator<[string, FileVersion]> {
    for (let at = 0; at < this.size; at++) yield [this.pathAt(at), this.versionAt(at)];
  }

  [Symbol.iterator](): MapIterator<[string, FileVersion]> {
    return this.entries();
  }

  forEach(visit: (version: FileVersion, path: string, all: this) => void): void {
    for (const [path, version] of this) visit(version, path, this);
  }

  /** Each record is "MODE TYPE ID\tNAME\0". */
  private nameAt(at: number): [start: number, end: number] {
    return [this.output.indexOf(TAB, this.starts[at]) + 1, (this.starts[at + 1] ?? this.output.length) - 1];
  }

  private pathAt(at: number): string {
    return toProjectPath(this.prefix, decodeName(this.output, ...this.nameAt(at)));
  }

  private versionAt(at: number): FileVersion {
    const [start = 0, tab] = [this.starts[at], this.nameAt(at)[0] - 1];
    return {
      mode: this.output.toString('latin1', start, start + MODE_LENGTH),
      blob: this.output.toString('latin1', tab - this.idLength, tab),
    };
  }
}
