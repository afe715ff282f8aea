import { dirname, join, posix } from 'node:path';
import { isFolder, namesIn, projectPath } from '../project/paths.ts';
import { LIMITS } from '../protocol/limits.ts';
import { type Check, DEFAULT_CHECK_TIMEOUT_MS } from '../protocol/plan.ts';
import { onlyKeys, readFields, requireKeys } from './fields.ts';
import { quote } from './problems.ts';
import { command, durationMs, expected, oneOrMore, type Reader, valueText } from './readers.ts';
import { didYouMean } from './spelling.ts';
import type { Value } from './yaml-tree.ts';

/** An empty list means no checks; undefined, that they are to be detected. */
export function readChecks(value: Value, root: string): Check[] | undefined {
  if (/^(none|false|no|off)$/i.test(valueText(value)) || (value.kind === 'list' && value.items.length === 0)) return [];
  if (/^(auto|detect|true|yes|on)$/i.test(valueText(value))) return undefined;
  if (value.kind !== 'map') return expected(value, '"name: command" lines, such as "test: npm test", or none');
  if (value.entries.length > LIMITS.checks) {
    return value.reject(`checks: expected at most ${LIMITS.checks}, got ${value.entries.length}. Join some of them.`);
  }
  return value.entries.flatMap(({ key, place, value: given }) => {
    if (/^[\p{L}\p{N}_][\p{L}\p{M}\p{N} .:_-]{0,63}$/u.test(key) && !key.includes('..')) {
      return readCheck(key, given, root) ?? [];
    }
    const rule = 'up to 64 letters, digits, spaces, ".", ":", "-" and "_"';
    return place.reject(`checks: expected a name of ${rule}, got ${quote(key)}.`) ?? [];
  });
}

function readCheck(name: string, value: Value, root: string): Check | undefined {
  const readers = {
    run: checkCommand,
    cwd: folderIn(root),
    paths: oneOrMore(globIn(root)),
    junit: (given: Value) => given,
    coverage: (given: Value) => given,
    timeout: durationMs,
  };
  requireKeys(value, ['run'], '{ run: npm test }');
  const given =
    value.kind === 'map' ? readFields(value, readers, onlyKeys('in a check')) : { run: checkCommand(value) };
  const { run, cwd = '.', paths = [], timeout: timeoutMs = DEFAULT_CHECK_TIMEOUT_MS } = given;
  const junit = given.junit && reportPath(given.junit, root, cwd);
  const coverage = given.coverage && reportPath(given.coverage, root, cwd);
  if (run === undefined) return undefined;
  return { name, run, cwd, paths, ...(junit && { junit }), ...(coverage && { coverage }), timeoutMs };
}

const isSwitch = (value: Value): boolean =>
  value.kind === 'text' && !value.quoted && /^(true|false|yes|no|on|off|none|auto)$/i.test(value.text);

// `lint: true` reads as "switch it on", but a shell would run `true` and always pass.
const checkCommand: Reader<string> = (value) =>
  isSwitch(value) || value.kind === 'empty'
    ? expected(value, 'a command such as npm test', ' To go without this check, leave it out.')
    : command(value);

/** The path from the root of what `value` names from `cwd`. */
function insideProject(value: Value, written: string, root: string, cwd = '.'): string | undefined {
  if (written === '' || isSwitch(value)) return expected(value, 'a path');
  const found = projectPath(root, cwd === '.' || /^([/\\~]|[a-z]:)/i.test(written) ? written : `${cwd}/${written}`);
  if ('path' in found) return found.path;
  return value.reject(`${value.label}: ${quote(written)} ${found.fault}. Expected a path inside the project.`);
}

function folderIn(root: string): Reader<string> {
  return (value) => {
    const path = insideProject(value, valueText(value), root);
    if (path === undefined || isFolder(join(root, path))) return path;
    const parent = dirname(path);
    const siblings = namesIn(join(root, parent)).map((name) => posix.join(parent, name));
    const folders = siblings.filter((sibling) => isFolder(join(root, sibling)));
    return expected(value, "a folder that exists, from the project's root", didYouMean(path, folders));
  };
}

export function globIn(root: string): Reader<string> {
  return (value) => {
    const negation = valueText(value).startsWith('!') ? '!' : '';
    const written = valueText(value).slice(negation.length);
    if (/^[^{]*, /.test(written)) return expected(value, 'one glob', ' Write several as a list: [src/**, test/**].');
    const path = insideProject(value, written, root);
    if (path === undefined) return undefined;
    // A folder's bare name matches no file, so the check would never run again.
    const isWholeFolder = /[/\\]$/.test(written) || isFolder(join(root, path));
    return negation + (isWholeFolder ? posix.join(path, '**') : path);
  };
}

function reportPath(value: Value, root: string, cwd: string): string | undefined {
  const path = insideProject(value, valueText(value), root, cwd);
  return path && (posix.relative(`/${cwd}`, `/${path}`) || expected(value, 'the path of a file'));
}
