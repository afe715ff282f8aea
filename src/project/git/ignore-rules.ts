import { gitIn, unlessGitFails } from './command.ts';
import { joinRecords, splitRecords } from './paths.ts';

/**
 * For each untracked path that the user's git ignores, the rule and its place: "`lib/` in .gitignore:3". The paths need
 * not exist. Empty without git, and where one of them lies in a submodule or behind a link.
 */
export async function ignoreRulesOf(top: string, paths: readonly string[]): Promise<Map<string, string>> {
  const rules = new Map<string, string>();
  if (paths.length === 0) return rules;
  // With "./", a name that starts with a colon is not read as a pattern.
  const asked = joinRecords(paths.map((path) => `./${path}`));
  const found = await unlessGitFails(gitIn({ cwd: top })(['check-ignore', '-z', '--verbose', '--stdin'], asked));
  const fields = found === null ? [] : splitRecords(found);
  for (let at = 0; at < fields.length; at += 4) {
    const [source, line, pattern = '', path = ''] = fields.slice(at, at + 4);
    if (!pattern.startsWith('!')) rules.set(path.slice(2), `\`${pattern}\` in ${source}:${line}`);
  }
  return rules;
}
