import { join } from 'node:path';
import { isFolder, namesIn } from '../project/paths.ts';
import { LIMITS } from '../protocol/limits.ts';
import { toolName } from '../protocol/roles.ts';
import { packageFile } from '../support/package-files.ts';
import { readText } from '../support/read-text.ts';
import { listSome, printable } from '../support/text.ts';
import { readFrontMatter } from './front-matter.ts';
import { findOutputSchema, splitFrontMatter } from './markdown.ts';
import { DEFAULT_MODEL } from './model.ts';
import { type Problems, quote } from './problems.ts';
import { isName, type Mention } from './readers.ts';
import { readSkills } from './skills.ts';
import { didYouMean } from './spelling.ts';
import { DEFAULT_TOOLS } from './tools.ts';

const DEFAULT_MAX_TURNS = 30;

interface Agent {
  name: string;
  instructions: string;
  model: string;
  tools: string[];
  deniedUses: string[];
  maxTurns: number;
  effort?: string;
  /** A type's name or a schema file. Left for the stage to resolve, since it may name its own. */
  handoff?: Mention;
}

export function loadAgent(wanted: Mention, root: string, problems: Problems): Agent | undefined {
  const agents = listAgents(root);
  const found = agents.find(({ name }) => name.toLowerCase() === wanted.text.toLowerCase());
  if (found !== undefined) return readAgent(found, root, problems);

  const names = [...new Set(agents.map(({ name }) => name))];
  return wanted.reject(
    `agent: there is no agent ${quote(wanted.text)} in agents/, in .claude/agents/ or built in.` +
      `${didYouMean(wanted.text, names)} The agents are: ${listSome(names, 40)}.`,
  );
}

interface AgentFile {
  name: string;
  file: string;
}

/** In order of precedence. A name is only ever looked up here, so it cannot lead to another folder. */
function listAgents(root: string): AgentFile[] {
  return [join(root, 'agents'), join(root, '.claude', 'agents'), packageFile('agents')].flatMap((folder) =>
    namesIn(folder)
      .filter((entry) => /\.md$/i.test(entry))
      .map((entry) => ({ name: entry.slice(0, -'.md'.length), file: join(folder, entry) }))
      .filter(({ name, file }) => isName(name) && !isFolder(file)),
  );
}

function readAgent({ name, file }: AgentFile, root: string, problems: Problems): Agent | undefined {
  const text = problems.attempt(() => readText(file, { what: 'agent file', limitBytes: LIMITS.agentBytes }));
  if (text === undefined) return undefined;
  const parts = splitFrontMatter(text);
  const top = problems.at(file, 1, 1);
  if (parts === undefined) return top.reject('the front matter is never closed. End it with a line of "---".');

  const { body, bodyLine } = parts;
  if (body.trim() === '') top.reject("expected the agent's instructions after the front matter, got nothing.");
  // Taken for instructions, a list of tools would restrict nothing.
  const stray = parts.bodyLine === 1 ? body.split('\n', 20).findIndex((line) => /^(tools|maxTurns):/.test(line)) : -1;
  if (stray !== -1) {
    problems.at(file, stray + 1, 1).reject('this looks like front matter. Put it first, between two lines of "---".');
  }

  const given = readFrontMatter(parts.frontMatter, file, problems);
  const denied = given.disallowedTools ?? [];
  const deniedUses = denied.filter((entry) => entry !== toolName(entry));
  const sections = [body.trim(), ...readSkills(given.skills ?? [], root, problems)];
  const schema = findOutputSchema(body);
  return {
    name,
    instructions: printable(sections.join('\n\n')),
    model: given.model ?? DEFAULT_MODEL,
    deniedUses,
    tools: (given.tools ?? DEFAULT_TOOLS).filter((tool) => !denied.includes(tool) && !denied.includes(toolName(tool))),
    maxTurns: given.maxTurns ?? DEFAULT_MAX_TURNS,
    effort: given.effort,
    handoff:
      given.handoff ?? (schema && { ...problems.at(file, bodyLine + schema.line, schema.column), text: schema.text }),
  };
}
