// New files and functions that the project's own code does not use: what an agent left lying, and what only tests reach.
import { posix } from 'node:path';
import { isCode, isLog, isOfTests, kindOf, liesAmongTests } from '../../project/files.ts';
import { resolveImport } from '../../project/modules/resolve.ts';
import { stemOf } from '../../project/modules/sources.ts';
import { definitionsIn } from '../../project/syntax/definitions.ts';
import type { Observation } from '../../protocol/evidence.ts';
import { gather } from '../../support/calls.ts';
import { listSome, literally } from '../../support/text.ts';
import { blocker, notice, type ProbeContext } from './probe.ts';
import { SPECIMEN, type Trees } from './trees.ts';

const LEFT_BEHIND = /\.(bak|orig|rej|tmp|swp|pid)$|~$|(^|\/)(nohup\.out|(test[_-])?(out(put)?|results?)\.txt)$/;
const NAMED_AS_SCRATCH =
  /(^|\/)_*(debug|dbg|tmp|temp|scratch|repro(duce)?|try|foo|untitled|quick[_-]?(test|check))([_-][\w-]+|\d*)\.\w+$|^\.?(tmp|temp|scratch)\//i;
const KEEPS_SCRIPTS = /(^|\/)(scripts?|bin|tools?|cmd|hack|commands|bench(marks?)?|\.\w+)\//;
const PRINTS = /^(console\.\w+|p?print|echo|puts)\b|^if __name__|^func main\(|^fn main\(/m;
/** A tool or a framework finds these by their place. */
const FOUND_BY_PLACE = /(^|\/)(pages|app|routes|migrations|commands|templatetags)\/|(^|\/)(index|main|__\w+__)\.\w+$/;
const MOST_READ = 50;
const IS_IT_MEANT = 'Check that it is meant to be used from outside.';

export function unusedFiles({ tests, trees }: ProbeContext): Promise<Observation[]> {
  const { after, changed, shown, formerly } = trees;
  const present = changed.filter(({ path }) => after.paths.has(path)).slice(0, MOST_READ * 4);
  return gather(present, async ({ path: file, before, kind }) => {
    const path = shown(file);
    if (SPECIMEN.test(path) || formerly(file) !== file || tests.some((test) => test.file === path)) return [];
    const isSource = kind === 'source' && isCode(path) && !FOUND_BY_PLACE.test(path);
    const isScratch = before === null && (await looksLikeScratch(file, trees));
    const isModule = isSource && before === null && /\.([cm]?[jt]sx?|py)$/.test(path);
    const users = isScratch || isModule ? await usersOf(file, trees) : [];
    if (isScratch && users.length === 0) {
      const message =
        'It looks like a scratch file, and nothing refers to it. Remove it. If it is part of the work, declare it in `test_changes`.';
      return [blocker('scratch_file', path, message, [path])];
    }
    if (isModule && areAllTests(users))
      return [notice('code_unused', path, `Only tests import it: ${listSome(users.map(shown), 2)}. ${IS_IT_MEANT}`)];
    return isSource ? unusedFunctions(file, trees) : [];
  });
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
  const isUser = async (other: string): Promise<boolean> => {
    const named = new RegExp(isCode(other) ? literally(name) : `${literally(name)}|[./]${literally(stem)}\\b`);
    if (named.test(await after.read(other))) return true;
    const { imports } = await after.module(other);
    return (await Promise.all(imports.map(({ specifier }) => resolveImport(other, specifier, after)))).includes(file);
  };
  // One that is not read may be a user.
  return gather(mentions.entries(), async ([at, other]) => (at >= MOST_READ || (await isUser(other)) ? [other] : []));
}

async function unusedFunctions(file: string, { before, after, shown }: Trees): Promise<Observation[]> {
  const [text, old] = [await after.read(file), await before.read(file)];
  const lines = text.split('\n');
  const unused: { name: string; head: number }[] = [];
  const added = (await definitionsIn(file, text)).filter(
    ({ kind, depth, name }) => kind === 'function' && depth === 0 && !old.includes(name),
  );
  for (const { name, head, start } of added.slice(0, 10)) {
    const isDecorated = lines.slice(start - 1, head).some((line) => /^\s*(@|#\[)/.test(line));
    const uses = lines.filter((line) => !/^\s*(\/\/|\/?\*|#)/.test(line) && line.split(/[^\w$]+/).includes(name));
    if (isDecorated || uses.length > 1) continue;
    const users = (await after.mentioning([name])).filter((other) => other !== file && kindOf(other) !== 'doc');
    if (areAllTests(users)) unused.push({ name, head });
  }
  const names = unused.map(({ name }) => `\`${name}\``);
  const message = `Only tests use ${listSome(names, 3)}. ${IS_IT_MEANT}`;
  return unused.slice(0, 1).map(({ head }) => ({ ...notice('code_unused', shown(file), message), line: head }));
}
