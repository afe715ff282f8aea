import { basename, dirname, join } from 'node:path';
import { isFolder, namesIn } from '../project/paths.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Stage } from '../protocol/plan.ts';
import { toolName } from '../protocol/roles.ts';
import { orUndefined } from '../support/errors.ts';
import { packageFile } from '../support/package-files.ts';
import { readText } from '../support/read-text.ts';
import { printable } from '../support/text.ts';
import { readFields } from './fields.ts';
import { findOutputSchema, splitFrontMatter } from './markdown.ts';
import { DEFAULT_MODEL, effort, model } from './model.ts';
import { type Problems, quote } from './problems.ts';
import { isName, type Mention, mention, mentionsSplitAt, wholeNumber } from './readers.ts';
import { readSkills } from './skills.ts';
import { amongKnown, typoOf } from './spelling.ts';
import { DEFAULT_TOOLS, tools } from './tools.ts';
import { parseYaml } from './yaml-tree.ts';

const DEFAULT_MAX_TURNS = 30;
/** Of the subfolders of `.claude/agents`, where a link may lead in a circle. */
const DEEPEST = 5;
const AGENT_FILE = { what: 'agent file', limitBytes: LIMITS.agentBytes };

const KEYS = {
  model,
  tools,
  disallowedTools: tools,
  maxTurns: wholeNumber(1, LIMITS.turns),
  skills: mentionsSplitAt(/[,\s]/),
  effort,
  handoff: mention,
};

/** What a stage or a Claude Code command calls these. */
const OTHER_NAMES: Record<string, string> = { model_preference: 'model', 'allowed-tools': 'tools' };

interface Agent extends Pick<Stage, 'instructions' | 'model' | 'tools' | 'deniedUses' | 'maxTurns' | 'effort'> {
  name: string;
  builtIn: boolean;
  /** A type's name or a schema file. Left for the stage to resolve, since it may name its own. */
  handoff?: Mention;
}

export function loadAgent(wanted: Mention, root: string, problems: Problems): Agent | undefined {
  const agents = listAgents(root);
  const isWanted = ({ name }: AgentFile): boolean => name.toLowerCase() === wanted.text.toLowerCase();
  // Last, so that a renamed copy of an agent does not replace it.
  if (!agents.some(isWanted)) agents.push(...agents.flatMap(byOwnName));
  const found = agents.find(isWanted);
  if (found !== undefined) return readAgent(found, root, problems);
  const names = agents.map(({ name }) => name);
  const lack = `there is no agent ${quote(wanted.text)} in agents/, in .claude/agents/ or built in.`;
  return wanted.reject(`agent: ${lack}${amongKnown(wanted.text, names, 'agents')}`);
}

interface AgentFile {
  name: string;
  file: string;
}

/** In order of precedence. A name is only ever looked up here, so it cannot lead to another folder. */
function listAgents(root: string): AgentFile[] {
  const own = agentsIn(join(root, 'agents'), 0);
  return [...own, ...agentsIn(join(root, '.claude', 'agents'), DEEPEST), ...agentsIn(packageFile('agents'), 0)];
}

function agentsIn(folder: string, depth: number): AgentFile[] {
  const paths = namesIn(folder).map((entry) => join(folder, entry));
  const here = paths
    .filter((file) => /\.md$/i.test(file) && !isFolder(file))
    .map((file) => ({ name: basename(file).slice(0, -'.md'.length), file }))
    .filter(({ name }) => isName(name));
  return depth === 0 ? here : [...here, ...paths.flatMap((path) => agentsIn(path, depth - 1))];
}

/** Claude Code knows an agent by the `name` in its front matter. */
function byOwnName({ file }: AgentFile): AgentFile[] {
  const text = orUndefined(() => readText(file, AGENT_FILE));
  const name = /^name:\s*["']?(.*?)["']?\s*$/m.exec(splitFrontMatter(text ?? '')?.frontMatter ?? '')?.[1];
  return name !== undefined && isName(name) ? [{ name, file }] : [];
}

function readAgent({ name, file }: AgentFile, root: string, problems: Problems): Agent | undefined {
  const text = problems.attempt(() => readText(file, AGENT_FILE));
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

  const tree = parseYaml(withoutDescription(parts.frontMatter), file, problems);
  const given = readFields(tree && { ...tree, label: 'the front matter' }, KEYS, unknownKey);
  const denied = given.disallowedTools ?? [];
  const deniedUses = denied.filter((entry) => entry !== toolName(entry));
  const sections = [body.trim(), ...readSkills(given.skills ?? [], root, problems)];
  const schema = findOutputSchema(body);
  return {
    name,
    builtIn: dirname(file) === packageFile('agents'),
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

/** Claude Code has more keys, and adds to them. Only one that was meant to change a run is refused. */
function unknownKey(key: string): string | undefined {
  const complaint = `unknown key ${quote(key)} in the front matter.`;
  if (typoOf(key, ['approval']) !== undefined) return `${complaint} It belongs in a stage of the pipeline.`;
  const meant = OTHER_NAMES[typoOf(key, Object.keys(OTHER_NAMES)) ?? ''] ?? typoOf(key, Object.keys(KEYS));
  return meant === undefined ? undefined : `${complaint} Did you mean "${meant}"?`;
}

/** Claude Code writes descriptions that are not YAML: bare colons, and examples on lines of their own. */
function withoutDescription(yaml: string): string {
  let isDescription = false;
  const lines = yaml.split('\n').map((line) => {
    const key = /^\s*["']?([\w-]+)["']?\s*:/.exec(line)?.[1];
    // A description in block form (| or >) is YAML, whatever it holds.
    if (/^description:(?!\s*[|>])/.test(line)) isDescription = true;
    else if (key !== undefined && (key in KEYS || unknownKey(key) !== undefined)) isDescription = false;
    return isDescription ? '' : line;
  });
  return lines.join('\n');
}
