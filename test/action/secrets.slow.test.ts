// One run in which secrets are repeated everywhere, and then all that is made of it for others to read.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { development, PROJECT, SOURCE, testFile } from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { GitHubStandIn } from '../support/github.ts';
import { git, repositoryWith, writeFiles } from '../support/project.ts';
import { NODE_TEST, pipeline } from '../support/runs.ts';
import { launchCli, openTheatre } from '../support/sealed.ts';
import { lacks } from '../support/tools.ts';
import { runAction } from './job.ts';

const IN_FILE = ['w8Kq2Zx7', 'Lm4Rt9Vb3Nc6Hy5Jd1Fg'].join('');
const VARIABLES = {
  GH_PAT: 'Tz4Pw9Qe2Ru7Yi3Oa8Sd',
  DATABASE_URL: 'postgres://app:Bn6Mv1Cx5Zl0Kj@db.acme.io/app',
  PHRASE: 'Gh7Jk2Lq"Wx4Ec9Rv\nTb3Yn8UméIk5Ol1Pz',
};
const ALL = [IN_FILE, ...Object.values(VARIABLES)];
const SAID = ALL.join(' and ');
/** Any six letters in a row of what is random in them. */
const PIECES = (SAID.match(/\w{8,}/g) ?? [])
  .filter((word) => /\d/.test(word))
  .flatMap((word) => Array.from(word.slice(5), (_, at) => word.slice(at, at + 6)));
/** So long that a limit of 200 characters falls inside the first secret. */
const padded = (start: string) => `${`${start} `.padEnd(184, 'so ')} ${SAID}`;

const RED_TEST = testFile(`const said = ${JSON.stringify(SAID)};`, {
  [`echoes in a name ${SAID}`]: `assert.fail('echoes in a failure ' + said.repeat(30));`,
});
const developer = inTurn(
  { run: `${padded("git commit -m 'echo-command")}'` },
  {
    write: { ...SOURCE, 'test/double.test.js': RED_TEST, '.env.test': 'SHORT_PASS=Xq7Vz2\n' },
    submit: { handoff: development({ inline_requirements: [`It echoes in a handoff ${SAID}`] }) },
  },
  { submit: { handoff: development({ inline_requirements: [`It echoes in a handoff ${SAID}`] }) } },
);

describe.skipIf(lacks('gh', 'bash'))('a secret that is echoed everywhere', () => {
  const left: Record<string, string> = { push: '' };
  let github: GitHubStandIn;
  let root: string;
  let artifact: string;

  beforeAll(async () => {
    github = await new GitHubStandIn().open();
    const config = `${NODE_TEST}${pipeline('implementation')}settings: { max_rework_cycles: 0 }\n`;
    root = repositoryWith({ ...PROJECT, '.gitignore': 'local/\n', 'neuralrelay.yaml': config });
    writeFiles(root, { 'local/.env': `ANYTHING=${IN_FILE}\n` });
    const hosted = github.host(root);
    const team = createServer((request, response) => {
      void text(request).then((body) => {
        left.push += body;
        response.writeHead(200, { 'content-type': 'application/json' }).end('{"results":[{"outcome":"created"}]}');
      });
    }).listen(0, '127.0.0.1');
    await once(team, 'listening');
    const server = `http://127.0.0.1:${(team.address() as AddressInfo).port}`;
    const theatre = await openTheatre('.', { implementation: developer });
    const { GH_TOKEN: _token, GH_HOST: _host, ...standIn } = github.env;
    const env = { ...theatre.env, ...standIn, ...VARIABLES };
    const inputs = { task: padded('It echoes in the task'), pr: 'true', server, 'server-token': 'nrt_dummy' };
    const job = await runAction(root, inputs, env).finally(() => {
      team.close();
      return theatre.api.close();
    });

    const printed = async (...args: string[]) => (await launchCli(args, { cwd: root, env }).finished).stdout;
    artifact = job.upload!.path!;
    const files = readdirSync(artifact, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    Object.assign(left, {
      'the pull request': JSON.stringify(hosted.pulls),
      'the pushed branch': git(hosted.bare, 'log', '--all', '--decorate', '--patch'),
      "the Action's summary": job.summary,
      "the Action's log and outputs": job.log + JSON.stringify(job.outputs),
      "the Action's artifact": files.map((file) => readFileSync(join(file.parentPath, file.name), 'utf8')).join('\n'),
      'chain --markdown': await printed('chain', '--markdown'),
      'chain --markdown --diff': await printed('chain', '--markdown', '--diff'),
      'report --csv': await printed('report', '--csv'),
      local: await printed('chain', '--json'),
    });
  }, 180_000);

  afterAll(() => github.close());

  const EVERYWHERE = ['in the task', 'in a handoff', 'in a name', 'in a failure', 'echo-command'];
  it.each([
    ['the pull request', EVERYWHERE],
    ['chain --markdown', EVERYWHERE],
    ['chain --markdown --diff', [...EVERYWHERE, 'const said', '.env.test']],
    ["the Action's summary", EVERYWHERE],
    ["the Action's artifact", EVERYWHERE],
    ["the Action's log and outputs", ['in a name', 'echo-command', 'Kept out of the commit']],
    ['the pushed branch', ['in the task', 'in a handoff', 'exports.double']],
    ['push', ['in the task']],
    ['report --csv', ['in the task']],
  ])('leaves no piece in %s', (name, echoes) => {
    for (const echo of echoes) expect(left[name]).toContain(echo);
    expect([...PIECES, 'Xq7Vz2'].filter((piece) => left[name]?.includes(piece))).toEqual([]);
  });

  it('is whole in what stays on this machine', () => {
    expect(PIECES.filter((piece) => !left.local?.includes(piece))).toEqual([]);
  });

  it('leaves an artifact whose journal can be read, and whose patches give the work back', () => {
    const [id = ''] = readdirSync(artifact).filter((name) => /^\d/.test(name));
    const events = readFileSync(join(artifact, id, 'journal.jsonl'), 'utf8')
      .trim()
      .split('\n');
    expect(events.map((line) => JSON.parse(line).type)).toContain('run_halted');
    git(root, 'am', '--quiet', join(artifact, 'change.patch'));
    git(root, 'apply', join(artifact, 'uncommitted.patch'));
    expect(readFileSync(join(root, 'test/double.test.js'), 'utf8')).toContain('const said = "*** and ***');
  });
});
