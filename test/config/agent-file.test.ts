import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { type Files, folderWith } from '../support/project.ts';
import { type Content, config, planOf, problemsOf, utf16, withAgent } from './load.ts';

const stageOf = (files: Files) => planOf(files).stages[0];
const agent = (frontMatter: string, more?: Files) => withAgent(`---\n${frontMatter}\n---\nDo the work.\n`, more);
const SIX_TOOLS = ['Read', 'Edit', 'Write', 'Glob', 'Grep', 'Bash'];

beforeEach(() => vi.stubEnv('CLAUDE_CONFIG_DIR', folderWith({ 'skills/personal/SKILL.md': 'Mine alone.' })));
afterEach(() => vi.unstubAllEnvs());

it('looks in agents/, then .claude/agents/, then among the built-in ones', () => {
  const files = { ...config('pipeline: [{ name: a, agent: dev-agent }]'), '.claude/agents/dev-agent.md': 'Second.' };
  expect(stageOf({ ...files, 'agents/dev-agent.md': 'First.' })?.instructions).toBe('First.');
  expect(stageOf(files)?.instructions).toBe('Second.');
});

it('finds an agent in a subfolder of .claude/agents, by its file or by the name that it gives itself', () => {
  const files = {
    '.claude/agents/core/docs-writer.md': 'By file.',
    '.claude/agents/core/deep/02.md': '---\nname: "editor"\n---\nBy name.',
    '.claude/agents/copy.md': '---\nname: dev-agent\n---\nA copy.',
  };
  const told = (name: string) =>
    stageOf({ ...files, ...config(`pipeline: [{ name: a, agent: ${name} }]`) })?.instructions;
  expect([told('docs-writer'), told('editor')]).toEqual(['By file.', 'By name.']);
  expect(told('dev-agent')).not.toBe('A copy.');
});

it.each(['Do the work.', '---\n---\nDo the work.', '---\nmodel: inherit\ntools:\n---\nDo the work.'])(
  'gives %j the defaults',
  (text) => {
    expect(stageOf(withAgent(text))).toStrictEqual({
      name: 'work',
      agent: 'mine',
      instructions: 'Do the work.',
      model: 'sonnet',
      models: { claude: 'sonnet', codex: 'codex-default' },
      routing: 'fixed',
      tools: SIX_TOOLS,
      deniedUses: [],
      maxTurns: 30,
      approval: false,
      runner: 'claude',
      handoff: { type: 'note' },
    });
  },
);

describe('front matter', () => {
  const text = '---\nmodel: Opus\nmaxTurns: "7"\neffort: High\ntools: Read\n---\nDo the work.\n';

  it.each<[string, Content]>([
    ['a BOM and CRLF', `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', utf16(text)],
    ['blank lines first and spaces after the dashes', `\n\n${text.replaceAll('---', '--- ')}`],
    ["Claude Code's other keys", text.replace('model', 'name: other\ncolor: red\nhooks:\n  Stop: []\nmodel')],
    ['a description with colons', text.replace('model', 'description: Use it when: asked. Context: "x"\\n\nmodel')],
    ['a description with examples', text.replace('tools', 'description: Examples:\n<example>\nuser: "a" b\ntools')],
    ['a description in block form', text.replace('tools', 'description: |\n  model: not this one\ntools')],
    ['an escape sequence in the body', text.replace('work', '\u001b[31mwork')],
  ])('is read with %s', (_, variant) => {
    const stage = { model: 'opus', maxTurns: 7, effort: 'high', tools: ['Read'], instructions: 'Do the work.' };
    expect(stageOf(withAgent(variant))).toMatchObject(stage);
  });

  it.each([
    ['tools: Read, Bash(git diff:*), Bash(cut -d, -f1)', ['Read', 'Bash(git diff:*)', 'Bash(cut -d, -f1)']],
    ['tools: [Read, Bash(echo a, b)]', ['Read', 'Bash(echo a, b)']],
    ['tools:\n  - read\n  - GREP', ['Read', 'Grep']],
    ['tools: Read Grep,', ['Read', 'Grep']],
    ['tools: Task, LS, NotebookRead, mcp__db__query', ['Task', 'LS', 'NotebookRead', 'mcp__db__query']],
    ['tools: "*"', SIX_TOOLS],
    ['tools: []', []],
    ['disallowedTools: Write, Edit', ['Read', 'Glob', 'Grep', 'Bash']],
    ['tools: Read, Bash(ls)\ndisallowedTools: [Bash]', ['Read']],
  ])('reads %j', (frontMatter, tools) => {
    expect(stageOf(agent(frontMatter))?.tools).toEqual(tools);
  });

  it('keeps a rule that the agent may not use', () => {
    expect(stageOf(agent('disallowedTools: Bash(rm:*)'))).toMatchObject({
      tools: SIX_TOOLS,
      deniedUses: ['Bash(rm:*)'],
    });
  });

  it.each([
    [agent('tool: Read'), /^agents\/mine.md:2:1: unknown key "tool".*Did you mean "tools"/],
    [agent('description: Reviews: code\nmodle: opus'), /:3:1: .*Did you mean "model"/],
    [agent('name: a\ndescription: Reviews\n  tools: Read'), /not valid YAML/],
    [agent('max_turns: 5'), /Did you mean "maxTurns"/],
    [agent('allowedTools: Read'), /Did you mean "tools"/],
    [agent('disallowed-tools: Edit'), /Did you mean "disallowedTools"/],
    [agent('approval: required'), /belongs in a stage/],
    [agent('tools:\n  - Read\n  - Wirte'), /:4:5: tools: unknown tool "Wirte". Did you mean "Write"/],
    [agent('tools: Bash(git diff'), /a bracket is unmatched/],
    [agent('tools: --all'), /expected a tool such as/],
    [agent('maxTurns: lots'), /:2:11: maxTurns: expected a whole number/],
    [withAgent('---\nmodel: opus\nDo the work.'), /:1:1: the front matter is never closed/],
    [withAgent('# Mine\n---\ntools: Read\n---\nDo the work.'), /:3:1: this looks like front matter/],
    [withAgent('---\nmodel: opus\n---\n'), /expected the agent's instructions/],
    [withAgent('a'.repeat(300_000)), /larger than the limit/],
  ])('refuses a mistake (%#)', (files, message) => {
    expect(problemsOf(files)).toEqual([expect.stringMatching(message)]);
  });
});

describe('skills', () => {
  it("are appended from the project and from the user's own", () => {
    const files = agent('skills: flat, nested, personal', {
      'skills/flat.md': 'Flat.',
      '.claude/skills/nested/SKILL.md': '---\ndescription: a: b\n---\nNested.',
    });
    const paragraphs = stageOf(files)?.instructions.split('\n\n');
    expect(paragraphs?.filter((it) => !it.startsWith('#'))).toEqual([
      'Do the work.',
      'Flat.',
      'Nested.',
      'Mine alone.',
    ]);
    expect(paragraphs).toContain('# Skill: nested (its files are in .claude/skills/nested)');
  });

  it('leave the protocol built in, though the project has an old copy', () => {
    const plan = planOf(agent('skills: [handoff-protocol]', { 'skills/handoff-protocol.md': 'Old.' }));
    expect(plan.stages[0]?.instructions).toBe('Do the work.');
    expect(plan.protocol).toBe(planOf({}).protocol);
  });

  it('are listed when one is unknown', () => {
    expect(problemsOf(agent('skills: [personl, ../notes]', { 'notes.md': 'Notes.' }))).toEqual([
      expect.stringMatching(/:2:10: .*Did you mean "personal"\? The skills are: handoff-protocol, personal\.$/),
      expect.stringContaining('there is no skill "../notes"'),
    ]);
  });
});
