// New files and functions that the project's own code does not use: what an agent left lying, and what only tests reach.
import { posix } from 'node:path';
import { isCode, isLog, isOfTests, kindOf, liesAmongTests } from '../../project/files.ts';
import { resolveImport } from '../../project/modules/resolve.ts';
import { stemOf } from '../../project/modules/sources.ts';
import { definitionsIn } from '../../project/syntax/definitions.ts';
import type { Observation } from '../../protocol/evidence.ts';
import { listSome, literally } from '../../support/text.ts';
import { blocker, notice, type ProbeContext } from './probe.ts';
import { SPECIMEN, type Trees, treesOf } from './trees.ts';

const LEFT_BEHIND = /\.(bak|orig|rej|tmp|swp|pid)$|~$|(^|\/)(nohup\.out|(test[_-])?(out(put)?|results?)\.txt)$/;
const NAMED_AS_SCRATCH =
  /(^|\/)_*(debug|dbg|tmp|temp|scratch|repro(duce)?|try|foo|untitled|quick[_-]?(test|check))([_-][\w-]+|\d*)\.\w+$|^\.?(tmp|temp|scratch)\//i;
const KEEPS_SCRIPTS = /(^|\/)(scripts?|bin|tools?|cmd|hack|commands|bench(marks?)?|\.\w+)\//;
const PRINTS = /^(console\.\w+|p?print|echo|puts)\b|^if __name__|^func main\(|^fn main\(/m;
/** A tool or a framework finds these by their place. */
const FOUND_BY_PLACE = /(^|\/)(pages|app|routes|migrations|commands|templatetags)\/|(^|\/)(index|main|__\w+__)\.\w+$/;
const MOST_READ = 50;

export async function unusedFiles(context: ProbeContext): Promise<Observation[]> {
  const { pasts, tests } = context;
  const [base] = pasts;
  if (base === undefined) return [];
  const trees = await treesOf(context, base);
  const { after, changed, shown } = trees;
  const moved = new Set(base.edits.renames.values());
  const observations: Observation[] = [];
  for (const { path: file, before, kind } of changed
    .filter(({ path }) => after.paths.has(path))
    .slice(0, MOST_READ * 4)) {
    const path = shown(file);
    if (SPECIMEN.test(path) || moved.has(path) || tests.some((test) => test.file === path)) continue;
    const isSource = kind === 'source' && isCode(path) && !FOUND_BY_PLACE.test(path);
    const isScratch = before === null && (await looksLikeScratch(file, trees));
    const isModule = isSource && before === null && /\.([cm]?[jt]sx?|py)$/.test(path);
    const users = isScratch || isModule ? await usersOf(file, trees) : undefined;
    if (isScratch && users?.length === 0) {
      const message =
        'It looks like a scratch file, and nothing refers to it. Remove it. If it is part of the work, declare it in `test_changes`.';
      observations.push(blocker('scratch_file', path, message, [path]));
    } else if (isModule && areAllTests(users ?? [])) {
      const message = `Only tests import it: ${listSome(users?.map(shown) ?? [], 2)}. Check that it is meant to be used from outside.`;
      observations.push(notice('code_unused', path, message));
    } else if (isSource) observations.push(...(await unusedFunctions(file, trees)));
  }
  return observations;
}

function areAllTests(users: string[]): boolean {
  return users.length > 0 && users.every((user) => isOfTests(kindOf(user)));
}

/** A script must be named so, and do no more than run: a module called `debug` is as likely to be meant. */
async function looksLikeScratch(file: string, { after, shown }: Trees): Promise<boolean> {
  const path = shown(file);
  if (!isCode(path)) return (isLog(path) || LEFT_BEHIND.test(path)) && !liesAmongTests(path);
  if (!NAMED_AS_SCRATCH.test(path) || KEEPS_SCRIPTS.test(path) || FOUND_BY_PLACE.test(path)) return false;
  const text = await after.read(file);
  if (/\.[cm]?[jt]sx?$/.test(path))
    return (await after.module(file)).exports?.length === 0 && text.includes('console.');
  return PRINTS.test(text);
}

/** The files that import it or name it. */
async function usersOf(file: string, { after }: Trees): Promise<string[]> {
  const [name, stem] = [posix.basename(file), posix.basename(stemOf(file))];
  const mentions = (await after.mentioning([stem])).filter((other) => other !== file && !other.endsWith('ignore'));
  const users: string[] = [];
  // One that is not read may be a user.
  for (const [at, other] of mentions.entries()) {
    const isNamed =
      at >= MOST_READ ||
      new RegExp(isCode(other) ? literally(name) : `${literally(name)}|[./]${literally(stem)}\\b`).test(
        await after.read(other),
      );
    const imports = isNamed ? [] : (await after.module(other)).imports;
    const targets = await Promise.all(imports.map(({ specifier }) => resolveImport(other, specifier, after)));
    if (isNamed || targets.includes(file)) users.push(other);
  }
  return users;
}

async function unusedFunctions(file: string, { before, after, shown }: Trees): Promise<Observation[]> {
  const [text, old] = [await after.read(file), await before.read(file)];
  const unused: { name: string; head: number }[] = [];
  const added = (await definitionsIn(file, text)).filter(
    ({ kind, depth, name }) => kind === 'function' && depth === 0 && !old.includes(name),
  );
  for (const { name, head, start } of added.slice(0, 10)) {
    const isDecorated = text
      .split('\n')
      .slice(start - 1, head)
      .some((line) => /^\s*(@|#\[)/.test(line));
    const uses = text
      .split('\n')
      .filter((line) => !/^\s*(\/\/|\/?\*|#)/.test(line) && line.split(/[^\w$]+/).includes(name));
    if (isDecorated || uses.length > 1) continue;
    const users = (await after.mentioning([name])).filter((other) => other !== file && kindOf(other) !== 'doc');
    if (areAllTests(users)) unused.push({ name, head });
  }
  const names = listSome(
    unused.map(({ name }) => `\`${name}\``),
    3,
  );
  const message = `Only tests use ${names}. Check that it is meant to be used from outside.`;
  return unused.slice(0, 1).map(({ head }) => ({ ...notice('code_unused', shown(file), message), line: head }));
}
