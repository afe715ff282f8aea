// What a project says of itself, in package.json, its workspaces and its makefile.
import { existsSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import which from 'which';
import { parse } from 'yaml';
import * as z from 'zod';
import { unique } from '../support/collections.ts';
import { orUndefined } from '../support/errors.ts';
import { textIfAny } from '../support/read-text.ts';
import { findFiles } from './find-files.ts';

const packageSchema = z.object({
  name: z.string().optional().catch(undefined),
  main: z.unknown().optional(),
  exports: z.unknown().optional(),
  bin: z.unknown().optional(),
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  dependencies: z.record(z.string(), z.unknown()).catch({}),
  devDependencies: z.record(z.string(), z.unknown()).catch({}),
  packageManager: z.string().catch(''),
  workspaces: z
    .union([z.array(z.string()), z.object({ packages: z.array(z.string()) }).transform((value) => value.packages)])
    .catch([]),
});

const pnpmSchema = z.object({ packages: z.array(z.string()) });

/** In the order in which make looks for them. */
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

const RULE = /^([\w./ -]+):(?!=)([^\n#]*).*\n?((?:\t.*\n?)*)/gm;

/** The text of a manifest or script; empty where there is none to be read. */
export function textIn(folder: string, name: string): string {
  return textIfAny(join(folder, name));
}

/** JSON, perhaps with comments and trailing commas. It throws for a damaged text. */
export function parseLooseJson(text: string): unknown {
  const plain = text.replace(/("(?:\\.|[^"\\])*")|\/\/.*|\/\*[\s\S]*?\*\//g, '$1');
  return JSON.parse(plain.replace(/("(?:\\.|[^"\\])*")|,(?=\s*[}\]])/g, '$1').trim() || '{}');
}

/** As `textIn`, which reads the disk. Another may read a stored tree. */
export type ReadIn = typeof textIn;

export function hasAny(folder: string, ...names: string[]): boolean {
  return names.some((name) => existsSync(join(folder, name)));
}

export function isOnPath(program: string): boolean {
  return which.sync(program, { nothrow: true }) !== null;
}

export function packageIn(folder: string, read: ReadIn = textIn): z.infer<typeof packageSchema> | undefined {
  // `trim` also drops a byte-order mark.
  return orUndefined(() => packageSchema.parse(JSON.parse(read(folder, 'package.json').trim())));
}

/** What a package.json asks for, in any of its lists of dependencies. It throws for a damaged text. */
export function rangesAsked(text: string): [name: string, range: string][] {
  const manifest = JSON.parse(text.trim()) as Record<string, Record<string, string> | undefined>;
  const lists = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];
  return lists.flatMap((list) => Object.entries(manifest[list] ?? {}));
}

export function packagesListed(text: string): string[] {
  return orUndefined(() => rangesAsked(text).map(([name]) => name)) ?? [];
}

/** The folders of the packages in an npm, pnpm or yarn monorepo, from its root. */
export function workspacesOf(folder: string): string[] {
  const ofPnpm = orUndefined(() => pnpmSchema.parse(parse(textIn(folder, 'pnpm-workspace.yaml'))));
  const patterns = [...(packageIn(folder)?.workspaces ?? []), ...(ofPnpm?.packages ?? [])];
  const isLeftOut = picomatch(patterns.flatMap((pattern) => /^!(.+)/.exec(pattern)?.[1] ?? []));
  const members = patterns
    .filter((pattern) => !pattern.startsWith('!'))
    .flatMap((pattern) => findFiles(folder, `${pattern.replace(/\/$/, '')}/package.json`))
    .map((manifest) => relative(folder, dirname(manifest)).replaceAll(sep, '/'));
  return unique(members).filter((member) => member !== '' && !isLeftOut(member));
}

export function makefileIn(folder: string, read: ReadIn = textIn): { name: string; text: string } {
  const name = MAKEFILES.find((one) => read(folder, one) !== '') ?? 'Makefile';
  return { name, text: read(folder, name) };
}

/** What making a target runs, as shell scripts: each line of a recipe is one. Undefined where it has no rule. */
export function recipeOf(makefile: string, target: string): string[] | undefined {
  const rules = [...makefile.replaceAll('\r\n', '\n').replaceAll('\\\n', ' ').matchAll(RULE)];
  const rulesOf = (name: string): RegExpMatchArray[] =>
    rules.filter(([, targets = '']) => targets.split(' ').includes(name));
  const own = rulesOf(target);
  if (own.length === 0) return undefined;
  const needs = own
    .flatMap(([, , names = '']) => names.split(/\s+/))
    .filter((need) => need && rulesOf(need).length > 0);
  const lines = own
    .flatMap(([, , , recipe = '']) => recipe.split('\n').filter(Boolean))
    .map((line) => `${line.replace(/^\t[@+-]*/, '')}${/^\t[@+]*-/.test(line) ? ' || true' : ''}`);
  return [...needs.map((need) => `make ${need}`), ...lines].map((line) => line.replaceAll('$(MAKE)', 'make'));
}

/** The files that show a package manager to be a project's, in the order in which they count. */
const LOCKFILES = {
  pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};

/** The package manager that a folder's package.json names, or else its lockfile shows. */
export function packageManagerIn(folder: string): string | undefined {
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(packageIn(folder)?.packageManager ?? '')?.[1];
  return declared ?? Object.entries(LOCKFILES).find(([, files]) => hasAny(folder, ...files))?.[0];
}

/** Where it is not named, 2 stands for any version after 1. */
export function yarnMajorIn(folder: string): number {
  const lockfile = textIn(folder, 'yarn.lock');
  if (lockfile.includes('yarn lockfile v1')) return 1;
  const named = /^yarn@(\d+)/.exec(packageIn(folder)?.packageManager ?? '')?.[1];
  return Number(named ?? (lockfile.includes('__metadata:') || hasAny(folder, '.yarnrc.yml') ? 2 : 1));
}
