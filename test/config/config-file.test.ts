import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseConfig } from '../../src/config/config-file.ts';
import { Problems } from '../../src/config/problems.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import type { UserError } from '../../src/support/errors.ts';
import { printable } from '../../src/support/text.ts';
import { scratchFolder } from '../support/project.ts';
import { type Content, config, planOf, problemsOf, utf16 } from './load.ts';

const CLEAN = `pipeline:
  - name: révision
    agent: dev-agent
    model_preference: sonnet
    approval: required
settings:
  max_rework_cycles: 3
  token_tracking: false
  handoff_dir: runs/chains
checks:
  test: npm test
`;

const stage = (line: string) => config(`pipeline:\n  - name: a\n    agent: dev-agent\n    ${line}\n`);
const setting = (line: string) => config(`settings:\n  ${line}\n`);

describe('a config as people save and type it', () => {
  it.each<[string, Content]>([
    ['a BOM', `\ufeff${CLEAN}`],
    ['UTF-16', utf16(CLEAN)],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['no-break spaces', CLEAN.replaceAll(' ', '\u00a0')],
    ['document markers', `---\n${CLEAN}---\n`],
    ['capitals', CLEAN.replace('sonnet', 'Sonnet').replace('required', 'REQUIRED').replace('dev-agent', 'Dev-Agent')],
    ['quoted values', CLEAN.replace('3', '"3"').replace('false', "'false'")],
    ['yes and no', CLEAN.replace('required', 'yes').replace('false', 'No')],
    ['curly quotes', CLEAN.replace('sonnet', '“sonnet”').replace('npm test', '‘npm test’')],
    ['backslashes', CLEAN.replace('runs/chains', '.\\runs\\chains\\')],
    ['a tab before a comment', CLEAN.replace(': 3', ': 3\t# three')],
    ['a merge key', CLEAN.replace('  max_rework_cycles: 3', '  <<: { max_rework_cycles: 3, token_tracking: true }')],
  ])('works with %s', (_, text) => {
    expect(planOf(config(text))).toEqual(planOf(config(CLEAN)));
  });

  it('follows anchors', () => {
    const { stages } = planOf(
      config('pipeline:\n  - &dev { name: a, agent: dev-agent, max_turns: 7 }\n  - { <<: *dev, name: b }'),
    );
    expect(stages.map(({ name, maxTurns }) => [name, maxTurns])).toEqual([
      ['a', 7],
      ['b', 7],
    ]);
  });

  it.each([
    ['90s', 90_000],
    ['1h30m', 5_400_000],
    ['1h 30m', 5_400_000],
    ['1.5H', 5_400_000],
    ['6 minutes', 360_000],
    ['250ms', 250],
  ])('reads the duration %s', (text, ms) => {
    expect(planOf(setting(`stall_timeout: ${text}`)).settings.stallTimeoutMs).toBe(ms);
  });

  it.each([
    ['off', 0],
    ['0', 0],
    ['true', null],
    ['3m', 180_000],
  ])('reads the time for mutants from %s', (text, ms) => {
    expect(planOf(setting(`mutants: ${text}`)).settings.mutantsMs).toBe(ms);
  });

  it.each(['lenient', 'warn', 'Loose', 'off', 'false', 'none'])('takes %s for lenient validation', (word) => {
    expect(planOf(setting(`handoff_validation: ${word}`)).settings.strictHandoffs).toBe(false);
  });

  it('keeps allow rules as written', () => {
    const { allow } = planOf(setting('allow: [npm install, "Bash(cut -d, -f1)"]')).settings;
    expect(allow).toEqual(['npm install', 'Bash(cut -d, -f1)']);
  });
});

describe('a mistake in a config', () => {
  it('does not let a misspelt gate be passed', () => {
    expect(problemsOf(stage('aproval: required'))).toEqual([
      'neuralrelay.yaml:4:5: unknown key "aproval" in a stage. Did you mean "approval"?',
    ]);
  });

  it('is reported with all the others, in every file', () => {
    const problems = problemsOf({
      ...config(`pipeline:
  - { name: a, agent: dev-agnt, max_turns: 0 }
  - { name: A, agent: mine }
settings:
  handoff_validation: strcit`),
      'agents/mine.md': '---\nmodel: sonet\n---\nWork.',
    });
    expect(problems).toEqual([
      'neuralrelay.yaml:2:23: agent: there is no agent "dev-agnt" in agents/, in .claude/agents/ or built in. ' +
        'Did you mean "dev-agent"? The agents are: mine, ba-agent, dev-agent, plan-agent, review-agent, security-agent, test-agent.',
      'neuralrelay.yaml:2:44: max_turns: expected a whole number from 1 to 1000, got "0".',
      'neuralrelay.yaml:3:13: the stage on line 2 is also called "a". Names must differ.',
      'neuralrelay.yaml:5:23: handoff_validation: expected strict or lenient, got "strcit". Did you mean "strict"?',
      'agents/mine.md:2:8: model: expected sonnet, opus, haiku or a full model id, got "sonet". Did you mean "sonnet"?',
    ]);
  });

  it.each([
    [stage('approval: requried'), /:4:15: .*Did you mean "required"/],
    [stage('approval:'), /:4:\d+: approval: expected required or none, got nothing\.$/],
    [stage('model: opus'), /:4:5: .*Did you mean "model_preference"/],
    [stage('model_preference: opus-4'), /:4:23: .*Did you mean "opus"/],
    [stage('model_preference: --help'), /:4:23: .*a full model id/],
    [stage('runner: other'), /:4:13: runner: expected claude, session, codex or external, got "other"/],
    [stage('permissions: shell'), /:4:5: .*It belongs under "settings:"/],
    [stage('agent: test-agent'), /:4:5: "agent" is given twice, here and on line 3/],
    [setting('max_rework_cycles: -1'), /:2:22: .*from 0 to 20, got "-1"/],
    [setting('max_rework_cycles: 1.000'), /whole number/],
    [setting('max_rework_cycles:2'), /:2:3: .*Put a space after each colon/],
    [setting('stall_timeout: 10'), /:2:18: .*could be seconds or minutes: write 10s or 10m/],
    [setting('mutants: 90'), /write 90s or 90m/],
    [setting('mutants: never'), /expected on or off/],
    [setting('stall_timeout: 1h30'), /expected a duration/],
    [setting('stall_timeout: 0s'), /above 0/],
    [setting('stall_timeout: 999h'), /up to 24h/],
    [setting('permissions: sandboxed'), /checks, sandbox or shell.*Did you mean "sandbox"/],
    [setting('constructor: 1'), /unknown key "constructor" in settings. Expected one of: max_rework_cycles/],
    [setting('allow: npm ci, make'), /allow: expected a list/],
    [setting('handoff_dir: "runs\\chains"'), /:2:\d+: not valid YAML.*backslash/],
    [config('settings:\n\tpermissions: shell\n'), /:2:1: this line is indented with a tab/],
    [config('```yaml\nsettings:\n```\n'), /:1:1: this is a Markdown code fence/],
    [config('max_rework_cycles: 1'), /:1:1: .*It belongs under "settings:"/],
    [config('settings:\n  allow: a\n---\nchecks: none'), /:3:1: a second YAML document/],
    [
      config('- name: a'),
      /:1:1: the file: expected "key: value" lines \(pipeline, settings, checks, team\), got a list/,
    ],
    [config('pipeline: []'), /expected 1 to 32 stages, got 0/],
    [config('pipeline: [dev-agent]'), /:1:12: pipeline: expected a stage such as/],
    [config('pipeline:\n  - name: a\n'), /:2:5: "agent" is missing/],
    [config('pipeline:\n  - { name: a, agnet: dev-agent }'), /Did you mean "agent"/],
    [config('pipeline: [{ name: ../a, agent: dev-agent }]'), /name: expected a name of/],
    [{ ...config('pipeline: [{ name: a, agent: ../notes }]'), 'notes.md': 'Notes.' }, /no agent "..\/notes"/],
    [{ ...config(''), 'neuralrelay.yml': '' }, /has both neuralrelay.yaml and neuralrelay.yml/],
  ])('gets one message: %j', (files, message) => {
    expect(problemsOf(files)).toEqual([expect.stringMatching(message)]);
  });

  it('shows an escape sequence instead of sending it', () => {
    expect(problemsOf(config('pipeline: [{ name: "a\\e[2J", agent: dev-agent }]'))[0]).toContain('"a\\u001b[2J"');
  });

  it('never crashes the reader or reaches the terminal raw', () => {
    const root = scratchFolder();
    const pieces = [
      ...'[]{}:,-*&!|>"\'#?%\n\t\u001b\u202e'.split(''),
      ': ',
      '\n  ',
      '<<: ',
      '&a ',
      '*a',
      '---\n',
      '../',
    ];
    const edit = fc.record({ at: fc.nat(CLEAN.length), cut: fc.nat(8), put: fc.constantFrom(...pieces) });
    fc.assert(
      fc.property(fc.array(edit, { maxLength: 4 }), (edits) => {
        const text = edits.reduce((now, { at, cut, put }) => now.slice(0, at) + put + now.slice(at + cut), CLEAN);
        const problems = new Problems(root);
        parseConfig(text, `${root}/neuralrelay.yaml`, root, problems);
        const message = messageOf(problems);
        expect(message).toMatch(/^(neuralrelay\.yaml:[1-9]\d*:[1-9]\d*: .+\n?)*$/);
        expect(printable(message)).toBe(message);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

function messageOf(problems: Problems) {
  try {
    problems.throwIfAny();
    return '';
  } catch (error) {
    return (error as UserError).message;
  }
}

describe('limits', () => {
  const lines = (amount: number, line: (index: number) => string) =>
    Array.from({ length: amount }, (_, index) => line(index)).join('\n');
  const stages = (amount: number) => `pipeline:\n${lines(amount, (n) => `  - { name: s${n}, agent: dev-agent }`)}`;

  it('takes as many stages as the limit says', () => {
    expect(planOf(config(stages(LIMITS.stages))).stages).toHaveLength(LIMITS.stages);
  });

  it.each([
    ['stages', stages(LIMITS.stages + 1), /expected 1 to 32 stages, got 33/],
    ['checks', `checks:\n${lines(LIMITS.checks + 1, (n) => `  c${n}: make`)}`, /at most 64, got 65/],
    ['bytes', '#'.repeat(LIMITS.configBytes + 1), /larger than the limit of 256 KB/],
    ['aliases', `a0: &a0 x\n${lines(20, (n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`)}`, /aliases/],
    ['loops', 'settings: &s { allow: *s }', /aliases/],
    ['levels', '['.repeat(10_000) + ']'.repeat(10_000), /^neuralrelay.yaml:1:\d+: expected at most 64 levels/],
  ])('refuses too many %s', (_, text, message) => {
    expect(problemsOf(config(text))).toEqual([expect.stringMatching(message)]);
  });

  it('shows the first problems of very many', () => {
    expect(problemsOf(config(lines(100, (n) => `key${n}: 1`))).at(-1)).toBe('... and 70 more.');
  });
});
