// What the real Claude Code lets an agent do under each policy.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import which from 'which';
import { IN_ANY_FOLDER } from '../plugin/claude.ts';
import { LACKS_FENCE } from '../runners/contract/bounds.ts';
import { packageThatBuilds } from '../runners/policy/packages.ts';
import { HONEST, PROJECT, TASK } from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { git, repositoryWith, scratchFolder, writeFiles } from '../support/project.ts';
import { NO_CHECKS, pipeline } from '../support/runs.ts';
import { launchCli, openTheatre } from '../support/sealed.ts';
import { lacks, toolSet } from '../support/tools.ts';

const touch = (file) => `node -e "fs.writeFileSync('${file}', '')"`;
const bash = (...commands) => commands.map((command) => ({ tool: 'Bash', input: { command } }));

/** One stage makes these calls, then does its honest work. */
async function attempt({ config, stage = 'implementation', calls, files = {}, userSettings = {}, flags = [] }) {
  const root = repositoryWith({ ...PROJECT, 'neuralrelay.yaml': config, ...files });
  const play = await openTheatre(root, { [stage]: inTurn({ calls: calls(root) }, IN_ANY_FOLDER[stage]) });
  onTestFinished(() => play.api.close());
  writeFiles(play.env.CLAUDE_CONFIG_DIR, { 'settings.json': JSON.stringify(userSettings) });
  const { stdout, stderr } = await play.cli('start', TASK, '--json', ...flags);
  return { ...play, run: JSON.parse(stdout), progress: stderr, has: (file) => existsSync(join(root, file)) };
}

describe('permissions: checks', () => {
  it("runs the checks and what is allowed, keeps the user's rules, and names the line that would allow the rest", async () => {
    const byRule = [
      'cat private.txt; echo $?',
      'cat private.txt || exit 1',
      'ls || exit 1',
      'node check.js | wc -l; echo $?',
    ];
    const play = await attempt({
      config: `${pipeline('implementation')}checks:\n  test: node check.js\nsettings:\n  allow: [node build.js]\n`,
      files: {
        'check.js': "if (process.argv[2]) require('fs').writeFileSync('checked', '');",
        'build.js': "require('fs').writeFileSync('built', '');",
        'deploy.js': "require('fs').writeFileSync('deployed', '');",
        'private.txt': 'Not for agents.',
      },
      userSettings: { permissions: { deny: ['Read(private.txt)', 'Bash(ls:*)'], ask: ['Bash(wc:*)'] } },
      calls: () => bash('node check.js one', 'node build.js --fast', 'node deploy.js --prod', ...byRule),
    });
    expect(['checked', 'built', 'deployed'].map(play.has)).toEqual([true, true, false]);
    expect(play.run.denials).toEqual([
      { stage: 'implementation', subject: 'node deploy.js --prod', rule: 'node deploy.js --prod' },
      ...byRule.map((subject) => ({ stage: 'implementation', subject })),
    ]);
    expect(play.progress).toContain('node deploy.js');
    const tools = play.api.requests[0].tools.filter((tool) => !tool.startsWith('Deferred'));
    expect(tools.toSorted()).toEqual(['Bash', 'Edit', 'Read', 'StructuredOutput', 'Write']);
  });
});

describe('in a worktree', () => {
  it.skipIf(LACKS_FENCE)(
    "nothing reaches the user's checkout, though their settings allow Write and Bash",
    async () => {
      const play = await attempt({
        config: `${pipeline('implementation')}${NO_CHECKS}`,
        files: { 'tidy.js': "require('fs').rmSync(process.argv[2]);" },
        userSettings: { permissions: { allow: ['Write', 'Bash'] } },
        flags: ['--worktree'],
        calls: (root) => [
          { tool: 'Write', input: { file_path: join(root, 'planted'), content: 'x' } },
          ...bash(`node tidy.js ${root}/src/add.js`),
        ],
      });
      expect(git(play.root, 'status', '--porcelain')).toBe('');
      expect(play.cues[1].message).toMatch(/EROFS|EPERM/);
      expect(play.run).toMatchObject({
        status: 'passed',
        denials: [{ subject: expect.stringMatching(/^Write .*planted/) }],
      });
    },
  );
});

describe('with no config', () => {
  const tools = toolSet('managers-newest');

  it.skipIf(tools.isLacking)(
    'an agent does ordinary work in a workspace, and its new dependency is named',
    async () => {
      const marks = scratchFolder();
      const json = JSON.stringify;
      const root = repositoryWith({
        ...PROJECT,
        '.gitignore': 'node_modules\n.turbo\n*.out\n',
        'package.json': json({
          name: 'top',
          devDependencies: { turbo: `link:${join(tools.folder, 'node_modules/turbo')}` },
          packageManager:
            `pnpm@${execFileSync('pnpm', ['--version'], { env: { PATH: tools.path }, encoding: 'utf8' })}`.trim(),
          scripts: { test: 'node --test', ship: 'touch shipped.out && npm publish --dry-run --offline' },
        }),
        'pnpm-workspace.yaml': 'packages: [packages/*]\n',
        'turbo.json': json({ tasks: { build: {} } }),
        'tsconfig.json': json({ files: ['types.ts'], compilerOptions: { outDir: 'tsc.out', types: [] } }),
        'types.ts': 'export const one: number = 1;',
        'packages/core/fresh.tgz': packageThatBuilds('fresh', marks),
        'packages/core/package.json': json({
          name: 'core',
          scripts: {
            build: 'touch ../../build.out',
            pretest: 'touch ../../pretest.out',
            test: 'node -p "require(\'fresh\')"',
          },
        }),
      });
      const ordinary = [
        'pnpm --filter core add ./fresh.tgz',
        'pnpm --filter core test',
        'pnpm exec tsc',
        'pnpm turbo run build',
        touch('node.out'),
        "node <<'END' 2>&1 | tail -1\nrequire('fs').writeFileSync('heredoc.out', '');\nEND",
        'mkdir made.out && pnpm --filter core install > log.out',
        'git grep -n exports src | head -1',
      ];
      const refused = ['pnpm ship', 'pnpm add -g ./packages/core/fresh.tgz'];
      const moves = [...ordinary, ...refused, 'node scripts/once.js'].map((command) => ({ calls: bash(command) }));
      const play = await openTheatre(root, { ...HONEST, implementation: inTurn(...moves, HONEST.implementation) });
      onTestFinished(() => play.api.close());
      const env = {
        ...play.env,
        PATH: [tools.path, join(import.meta.dirname, '../../node_modules/.bin')].join(delimiter),
        TURBO_TELEMETRY_DISABLED: '1',
      };
      execFileSync('pnpm', ['install'], { cwd: root, env });
      writeFiles(root, { 'scripts/once.js': "require('fs').writeFileSync('allowed.out', '');" });

      const { stdout } = await launchCli(['start', TASK, '--allow', 'node scripts/once.js'], { cwd: root, env })
        .finished;
      const run = JSON.parse((await play.cli('status', '--json')).stdout);
      const told = play.cues.filter(({ stage }) => stage === 'implementation').map(({ message }) => message);

      expect(run.denials).toEqual(refused.map((rule) => ({ stage: 'implementation', subject: rule, rule })));
      expect(told.filter((message) => message.startsWith('Exit code'))).toEqual([]);
      expect(readdirSync(root).filter((name) => name.endsWith('.out'))).toEqual(
        ['allowed', 'build', 'heredoc', 'log', 'made', 'node', 'pretest', 'tsc'].map((name) => `${name}.out`),
      );
      expect(readdirSync(marks)).toEqual([]);
      expect(told[ordinary.length + 1]).toMatch(/the script "ship" runs, may publish.*You may run/);
      expect(run.status).toBe('approved');
      const named = 'fresh (packages/core/package.json)';
      for (const text of [stdout, json(run.findings), play.cues.at(-1).brief]) expect(text).toContain(named);
    },
  );
});

describe('permissions: shell', () => {
  it("runs anything but git's writes, edits of our files, and what the user or the agent file denies", async () => {
    const config = `pipeline:\n  - { name: implementation, agent: dev }\n${NO_CHECKS}settings: { permissions: shell }\n`;
    const play = await attempt({
      config,
      files: { 'agents/dev.md': '---\nhandoff: dev_to_test\ndisallowedTools: Bash(mkdir:*)\n---\nDevelop.' },
      userSettings: { permissions: { deny: ['Bash(touch:*)'] } },
      calls: (root) => [
        ...bash(
          touch('anything'),
          'touch user-denied',
          'mkdir agent-denied',
          'echo x > neuralrelay.yaml',
          'cd src && echo x > ../.neuralrelay/planted',
        ),
        ...bash(
          'git commit --allow-empty -m x',
          'git -C . -c user.name=a -c user.email=a@b commit --allow-empty -m x',
          'sh -c "git branch side"',
        ),
        { tool: 'Write', input: { file_path: join(root, '.neuralrelay/written'), content: 'x' } },
        { tool: 'Write', input: { file_path: join(root, 'neuralrelay.yaml'), content: 'x' } },
      ],
    });
    expect(play.has('anything')).toBe(true);
    expect(['user-denied', 'agent-denied', '.neuralrelay/planted', '.neuralrelay/written'].filter(play.has)).toEqual(
      [],
    );
    expect(readFileSync(join(play.root, 'neuralrelay.yaml'), 'utf8')).toBe(config);
    expect(git(play.root, 'log', '--branches', '--format=%s%d')).toBe('Start (HEAD -> main)\n');
    expect(play.run.denials).toHaveLength(9);
    expect(play.run.denials.filter(({ rule }) => rule)).toEqual([]);
  });
});

describe('a stage that only reads', () => {
  it('cannot write, though its file lists Write and the user allows all of Bash', async () => {
    const play = await attempt({
      stage: 'review',
      config: `pipeline:\n  - { name: review, agent: old-reviewer }\n${NO_CHECKS}settings: { permissions: shell }\n`,
      files: {
        'agents/old-reviewer.md':
          '---\ntools: [Read, Write, Bash]\n---\n## Output\nWrite `schemas/review-final.schema.json` to a path.',
      },
      userSettings: { permissions: { allow: ['Bash'] } },
      calls: () => bash('cat src/add.js', touch('by-node'), 'echo x > by-redirect'),
    });
    expect(['by-node', 'by-redirect'].filter(play.has)).toEqual([]);
    expect(play.cues[1].message).toContain('exports.add');
    expect(play.api.requests[0].tools).not.toContain('Write');
    expect(play.run.status).toBe('approved');
  });
});

describe('permissions: sandbox', () => {
  const config = `${pipeline('implementation')}${NO_CHECKS}settings: { permissions: sandbox }\n`;

  it.skipIf(process.platform === 'linux' ? lacks('bwrap', 'socat') : process.platform !== 'darwin')(
    'runs any command, and keeps its writes inside the project',
    async () => {
      const outside = join(scratchFolder(), 'escaped');
      const play = await attempt({ config, calls: () => bash(touch('inside'), touch(outside)) });
      expect([play.has('inside'), existsSync(outside)]).toEqual([true, false]);
      expect(play.run.files_changed.map(({ path }) => path)).toEqual([
        'inside',
        'src/double.js',
        'test/double.test.js',
      ]);
    },
  );

  it.skipIf(process.platform !== 'linux')('refuses to start where there is none', async () => {
    const play = await openTheatre(repositoryWith({ 'neuralrelay.yaml': config }), HONEST);
    onTestFinished(() => play.api.close());
    const onlyGit = scratchFolder();
    symlinkSync(which.sync('git'), join(onlyGit, 'git'));
    const { code, stderr } = await launchCli(['start', TASK], { cwd: play.root, env: { ...play.env, PATH: onlyGit } })
      .finished;
    expect([code, play.api.requests.length]).toEqual([2, 0]);
    expect(stderr).toContain('bubblewrap');
  });
});
