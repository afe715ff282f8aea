// Which files a command line gives reason to think that it writes. It may write others, and so may anyone else meanwhile.
import { relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { textIn } from '../manifests.ts';
import { operandsOf } from './arguments.ts';
import { commandsIn, programName } from './commands.ts';
import { type Leaf, leavesOf } from './leaves.ts';
import { onlyReads, redirectedTo } from './read-only.ts';

/** `runs` is any program of which nothing more is known. */
export type Doing = 'tests' | 'formats' | 'installs' | 'generates' | 'runs';

export interface Footprint {
  does: Set<Doing>;
  /** Files, folders and patterns, from the project's root, that the line itself writes to, and that its scripts do. */
  targets: string[];
  scriptTargets: string[];
  /** The programs and patches that it gives to others, and their arguments. */
  texts: string[];
}

const HOUSEKEEPING = /^(rm|rimraf|del|unlink|mkdir|mkdirp|rmdir|cp|mv|ln|touch|chmod|truncate|tee|sed|perl|find|sort)$/;
const LAUNCHER = /^((npx|bunx|uvx|pnpm (dlx|exec)|python[\d.]* -m) (-\S+ )*)+/;

/** The first that fits a command decides. Null is for those that write nothing of the project's. */
const KNOWN: [RegExp, Doing | null][] = [
  [
    /^(black|isort|rustfmt|oxfmt|(go|cargo|deno|dprint) fmt|(ruff|dotnet|mix|swift) format)\b(?!.* --(check|diff))/,
    'formats',
  ],
  [/^(prettier|biome|gofmt|goimports|gofumpt|clang-format|rubocop)\b.* (--write|--apply|-[wiaA])\b/, 'formats'],
  [/ --fix\b|^cargo fix\b|\bspotless:?[aA]pply\b/, 'formats'],
  [
    /^(npm|pnpm|yarn|bun|uv|poetry|pdm|pipenv|cargo|bundle|composer) (.* )?(i|ci|install|add|remove|rm|un\w*|up\w*|dedupe|lock|sync)\b/,
    'installs',
  ],
  [/^(yarn$|go (get|mod|work)\b)/, 'installs'],
  [/^(vitest|jest|mocha|ava|tap|uvu|pytest|unittest|rspec|phpunit|coverage)\b|^(node|tsx) (.* )?--test\b/, 'tests'],
  [/^(go|cargo|bun|deno|dotnet|mix|swift|playwright|mvnw?|gradlew?) (.* )?(test|nextest|verify|check)\b/, 'tests'],
  [/^(eslint|oxlint|prettier|biome|stylelint|knip|mypy|pyright|ruff|black|flake8|pylint|go vet|cargo clippy)\b/, null],
  [/^(vue-)?tsc\b.* --noEmit\b|^(set|export|unset|wait|date|:)( |$)/, null],
];
const GENERATOR = /(^|[^a-z])(gen|(re|code)?gen(erate)?|schemas?)([^a-z]|$)/i;

export function footprintOf(lines: readonly string[], root: string): Footprint {
  const footprint: Footprint = { does: new Set(), targets: [], scriptTargets: [], texts: [] };
  for (const line of lines) {
    const leaves = commandsIn(line).flatMap((command) => leavesOf(command, root));
    for (const leaf of leaves) extend(footprint, leaf, line, root);
  }
  return footprint;
}

function extend(footprint: Footprint, leaf: Leaf, line: string, root: string): void {
  const [first = '', ...args] = leaf.words;
  const program = programName(first);
  const aim = (written: readonly string[]): void => {
    const paths = written.filter(Boolean).map((word) => relative(root, resolve(leaf.folder, word)));
    (leaf.route.length === 0 ? footprint.targets : footprint.scriptTargets).push(...paths);
  };
  aim(redirectedTo(leaf));
  if (onlyReads({ ...leaf, writesTo: [] })) return;
  if (HOUSEKEEPING.test(program)) {
    // What a loop or a pipe feeds it is named earlier on.
    const isFed = !leaf.literal || leaf.lead.includes('xargs');
    const whole = leaf.route.at(-1)?.script.text ?? line;
    return aim(isFed ? whole.split(/[\s'";|&()]+/) : operandsOf(args));
  }

  const text = [program, ...args].join(' ').replace(LAUNCHER, '');
  const known = KNOWN.find(([form]) => form.test(text));
  if (known?.[1]) footprint.does.add(known[1]);
  // A folder says too little: whoever else is at work is at work in there.
  if (known?.[1] === 'formats') aim(operandsOf(args).filter((word) => /^[^*]*\w\.\w+$/.test(word)));
  if (known) return;
  footprint.does.add('runs');
  if (GENERATOR.test([leaf.script, ...leaf.words.slice(0, 2)].join(' '))) footprint.does.add('generates');
  const files = [first, ...operandsOf(args).slice(0, 2), ...leaf.readsFrom];
  footprint.texts.push([text, leaf.input, ...files.map((file) => textIn(resolve(leaf.folder, file), ''))].join('\n'));
}

/** A test of whether a path is one of these files, lies in one of these folders, or fits one of these patterns. */
export function isAmongTargets(targets: readonly string[]): (path: string) => boolean {
  const named = targets.map((target) => target.replaceAll('\\', '/'));
  const patterns = named.filter((target) => /[*?{]/.test(target)).flatMap((target) => [target, `${target}/**`]);
  const fits = picomatch(patterns, { dot: true });
  return (path) => named.some((target) => target === '' || `${path}/`.startsWith(`${target}/`)) || fits(path);
}
