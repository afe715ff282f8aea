// What ties a changed file to a command that was running. No system tells us which process wrote a file.
import { posix } from 'node:path';
import type { FileChange, TreeId } from '../protocol/tree.ts';
import { surplus, unique } from '../support/collections.ts';
import { literally } from '../support/text.ts';
import { kindOf, listsPackages, SAYS_GENERATED, SNAPSHOT } from './files.ts';
import type { FilePatch } from './git/patch.ts';
import type { Repository } from './git/repository.ts';
import { linesMarked } from './hunks.ts';
import { textIn } from './manifests.ts';
import { type Footprint, isAmongTargets } from './shell/writes.ts';

/** `named` is for a file that the command line itself writes to. */
export type Tie = 'named' | 'likely';

const WRITES =
  /write|append|unlink|\brm(sync|tree|dir)?\b|remove|rename|copy|truncate|dump|save|create|to_csv|['"][wa][b+]?['"]|^(\+\+\+|---) /im;
const IMPORTS = /\b(require|import)\([^)]*\)|\bfrom ['"][^'"]*['"]/g;
const KEYWORD = /^(const|let|type|import|from|as|return|not|is|in)$/;
/** Lockfiles that a build or a test run brings up to date. */
const SELF_UPDATING = /(^|\/)(Cargo\.lock|uv\.lock|go(\.work)?\.sum)$/;
const DATA = /\.(json|ya?ml|xml|graphql)$/;
const PROGRAMS = ['.js', '.cjs', '.mjs', '.ts', '.mts', '.py', '.go', '.rs', '.rb', '.java', '.php', '.cs'];

interface Scene {
  repository: Repository;
  tree: TreeId;
  footprint: Footprint;
}

/** By path. A change that is left out may be anyone's. */
export async function tiesOf(changes: readonly FileChange[], scene: Scene): Promise<Map<string, Tie>> {
  const { repository, footprint } = scene;
  const [isNamed, isNamedInScript] = [isAmongTargets(footprint.targets), isAmongTargets(footprint.scriptTargets)];
  const ties = new Map<string, Tie>();
  for (const change of changes) {
    if (isNamed(change.path)) ties.set(change.path, 'named');
    else if (isNamedInScript(change.path) || isUsualOutput(change, scene)) ties.set(change.path, 'likely');
  }
  const rest = footprint.does.size === 0 ? [] : changes.filter(({ path }) => !ties.has(path));
  const patches = await repository.patch(rest, { context: 0 });
  const programs = await programsNaming(rest, scene);
  for (const [at, patch] of patches.entries()) {
    const { path } = patch;
    const isFormatted = footprint.does.has('formats') && rest[at]?.after !== null && saysNothingNew(patch);
    // Many a test writes a README.md somewhere else. So the change must not look like a person's, either.
    const isWritten = programs.some((text) => writesTo(text, path)) && !keepsMostLines(patch, repository.root);
    if (isFormatted || isWritten) ties.set(path, 'likely');
  }
  return ties;
}

/** As `tiesOf`, for files whose text no snapshot holds. Being new, or named, is all there is to go by. */
export async function tiesByName(
  changes: readonly { path: string; isNew: boolean }[],
  scene: Scene,
): Promise<Map<string, Tie>> {
  const { targets, scriptTargets, does, texts } = scene.footprint;
  const [isNamed, isNamedInScript] = [isAmongTargets(targets), isAmongTargets(scriptTargets)];
  const rest = changes.filter(({ path, isNew }) => does.size > 0 && !isNew && !isNamed(path));
  const programs = await programsNaming(rest, scene);
  const isLikely = (path: string): boolean =>
    isNamedInScript(path) || isWrittenByOneOf(texts, path) || programs.some((text) => writesTo(text, path));
  const ties = new Map<string, Tie>();
  for (const { path, isNew } of changes) {
    if (isNamed(path)) ties.set(path, 'named');
    else if ((isNew && does.has('runs')) || isLikely(path)) ties.set(path, 'likely');
  }
  return ties;
}

function isWrittenByOneOf(texts: readonly string[], path: string): boolean {
  const name = posix.basename(path);
  return texts.some(
    (text) => text.includes(name) && WRITES.test(text) && mention(name).test(text.replace(IMPORTS, '')),
  );
}

function isUsualOutput({ path, before }: FileChange, { repository, footprint }: Scene): boolean {
  const { does, texts } = footprint;
  const kind = kindOf(path);
  if (does.size === 0) return false;
  if (SELF_UPDATING.test(path) || (does.has('installs') && listsPackages(path))) return true;
  if (does.has('tests') && SNAPSHOT.test(path)) return true;
  if (!does.has('runs')) return false;
  if (before === null || kind === 'generated') return true;
  if (does.has('generates') && kind === 'source' && DATA.test(path)) return true;
  if (isWrittenByOneOf(texts, path)) return true;
  return SAYS_GENERATED.test(textIn(repository.root, path).slice(0, 300));
}

function mention(name: string): RegExp {
  return new RegExp(String.raw`(?<![\w.-])${literally(name)}(?![\w.-])`);
}

/** The text of the project's programs that name one of these files. */
async function programsNaming(changes: readonly { path: string }[], { repository, tree }: Scene): Promise<string[]> {
  const names = unique(changes.map(({ path }) => posix.basename(path)).filter((name) => !/[\r\n]/.test(name)));
  const files = await repository.mentioning(tree, names, PROGRAMS);
  return files.map((file) => textIn(repository.root, file).replace(IMPORTS, '')).filter((text) => WRITES.test(text));
}

/** Whether a line that writes has the file's name, or a variable that was given it. */
function writesTo(program: string, path: string): boolean {
  const name = posix.basename(path);
  if (!program.includes(name)) return false;
  const lines = program.split('\n');
  const named = mention(name);
  const variables = lines.flatMap((line) => (named.test(line) ? (/(\w+)\s*:?=/.exec(line)?.[1] ?? []) : []));
  const forms = [named, ...variables.map((variable) => new RegExp(String.raw`\b${variable}\b`))];
  return lines.some((line) => WRITES.test(line) && forms.some((form) => form.test(line)));
}

/** A formatter or a linter's fix moves words and drops some. It thinks up none. */
function saysNothingNew({ text }: FilePatch): boolean {
  const words = (kind: 'added' | 'removed'): string[] =>
    linesMarked(text, kind)
      .join('\n')
      .match(/[\p{L}\p{N}_]+/gu) ?? [];
  return text !== '' && surplus(words('added'), words('removed'), String).every((word) => KEYWORD.test(word));
}

function keepsMostLines({ path, binary, added, removed }: FilePatch, root: string): boolean {
  const text = textIn(root, path);
  const kept = text === '' ? 0 : text.replace(/\n$/, '').split('\n').length - added;
  return !binary && kept > 0 && kept >= removed;
}
