import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fromRoot, isFile, namesIn } from '../project/paths.ts';
import { LIMITS } from '../protocol/limits.ts';
import { packageFile } from '../support/package-files.ts';
import { readText } from '../support/read-text.ts';
import { splitFrontMatter } from './markdown.ts';
import { type Problems, quote } from './problems.ts';
import type { Mention } from './readers.ts';
import { amongKnown } from './spelling.ts';

const PROTOCOL = 'handoff-protocol';

/** Always ours: a copy that a 1.2 project still holds describes another way to submit. */
export function readProtocol(): string {
  return skillText(packageFile('skills', `${PROTOCOL}.md`));
}

/** The text to append to an agent's instructions, for each skill but the protocol, which every stage gets anyway. */
export function readSkills(mentions: Mention[], root: string, problems: Problems): string[] {
  const wanted = new Map(mentions.map((skill) => [skill.text.toLowerCase(), skill]));
  wanted.delete(PROTOCOL);
  if (wanted.size === 0) return [];

  const files = skillFiles(root);
  const known = [PROTOCOL, ...files.keys()];
  return [...wanted].flatMap(([name, skill]) => {
    const file = files.get(name);
    const lack = `there is no skill ${quote(skill.text)} in skills/, .claude/skills/ or your own Claude Code skills.`;
    if (file === undefined) return skill.reject(`skills: ${lack}${amongKnown(skill.text, known, 'skills')}`) ?? [];
    const text = problems.attempt(() => skillText(file));
    const folder = fromRoot(root, dirname(file)) ?? dirname(file);
    return text === undefined ? [] : `# Skill: ${name} (its files are in ${folder})\n\n${text}`;
  });
}

/** By name in lower case. A name is only ever looked up here, so it cannot lead to another folder. */
function skillFiles(root: string): Map<string, string> {
  const personal = process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
  const files = new Map<string, string>();
  for (const folder of [root, join(root, '.claude'), personal].map((parent) => join(parent, 'skills'))) {
    for (const entry of namesIn(folder)) {
      const name = entry.toLowerCase().replace(/\.md$/, '');
      const file = /\.md$/i.test(entry) ? join(folder, entry) : join(folder, entry, 'SKILL.md');
      if (!files.has(name) && isFile(file)) files.set(name, file);
    }
  }
  return files;
}

function skillText(file: string): string {
  const text = readText(file, { what: 'skill', limitBytes: LIMITS.agentBytes });
  return (splitFrontMatter(text)?.body ?? text).trim();
}
