import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { onlyKeys, readFields, requireKeys } from '../config/fields.ts';
import { quote } from '../config/problems.ts';
import { expected, type Mention, mention, type Reader } from '../config/readers.ts';
import { findListed, type ListFile, notFound } from '../config/task-list.ts';
import { fromRoot, namesIn, projectPath } from '../project/paths.ts';
import { errorMessage } from '../support/errors.ts';

const MOST_FILES = 2000;
const MOST_MEGABYTES = 20;
const EXAMPLE = '{ from: ../hidden/a.test.js, to: test/a.test.js }';

/** Read once, so that every trial is judged by the same bytes. */
export interface HiddenFile {
  /** Where it goes, from the project's root. */
  path: string;
  content: Buffer;
  mode: number;
}

/** One entry of `hidden`: a file, or a folder of them. */
interface Hidden {
  source: string;
  files: HiddenFile[];
}

export function hiddenEntry(list: ListFile): Reader<Hidden> {
  return (value) => {
    if (value.kind === 'text') return load(value, value, list);
    if (value.kind !== 'map') return expected(value, `a path, or ${EXAMPLE}`);
    requireKeys(value, ['from', 'to'], EXAMPLE);
    const { from, to } = readFields(value, { from: mention, to: mention }, onlyKeys('in a hidden file'));
    return from && to && load(from, to, list);
  };
}

function load(from: Mention, to: Mention, list: ListFile): Hidden | undefined {
  const source = findListed(from.text, list);
  if (source === undefined) return from.reject(`hidden: ${notFound(from.text)}`);
  const target = projectPath(list.root, to.text);
  if ('fault' in target) return to.reject(`hidden: ${quote(to.text)} ${target.fault}. Say where it goes: ${EXAMPLE}`);
  try {
    if (fromRoot(realpathSync(source), realpathSync(list.root)) !== undefined) {
      return from.reject(`hidden: ${quote(from.text)} holds the whole project. Name the files that judge the task.`);
    }
    const files = readAll(source, target.path);
    return files.length > 0 ? { source, files } : from.reject(`hidden: ${quote(from.text)} holds no file.`);
  } catch (error) {
    return from.reject(`hidden: cannot read ${quote(from.text)}: ${errorMessage(error)}`);
  }
}

function readAll(source: string, target: string): HiddenFile[] {
  const files: HiddenFile[] = [];
  let bytes = 0;
  const visit = (from: string, path: string): void => {
    const stats = statSync(from);
    if (stats.isDirectory()) for (const name of namesIn(from)) visit(join(from, name), posix.join(path, name));
    if (!stats.isFile()) return;
    bytes += stats.size;
    if (files.length === MOST_FILES || bytes > MOST_MEGABYTES * 1024 * 1024) {
      throw new Error(`it is over the limit of ${MOST_FILES} files or ${MOST_MEGABYTES} MB.`);
    }
    files.push({ path, content: readFileSync(from), mode: stats.mode });
  };
  visit(source, target);
  return files;
}
