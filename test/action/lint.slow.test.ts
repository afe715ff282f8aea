import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { loadBatchFile } from '../../src/batch/batch-file.ts';
import { packageFile } from '../../src/support/package-files.ts';
import { repositoryWith } from '../support/project.ts';
import { lacks } from '../support/tools.ts';

const ACTION = readFileSync(packageFile('action.yml'), 'utf8');
const WORKFLOW = readFileSync(packageFile('examples/github/workflow.yml'), 'utf8');
const VERIFYING = readFileSync(packageFile('examples/github/verify.yml'), 'utf8');

/** With the action checked out where the example puts it, so that its inputs and outputs are known. */
function actionlint(workflow: string): string {
  const cwd = repositoryWith({ '.github/workflows/linted.yml': workflow, 'neuralrelay/action.yml': ACTION });
  const { status, stdout, stderr } = spawnSync('actionlint', ['-oneline', '-no-color'], { cwd, encoding: 'utf8' });
  return status === 0 ? '' : `exit ${status}: ${stdout}${stderr}`;
}

/** actionlint skips a composite action's steps, so they are made the steps of a job with the same inputs and outputs. */
function asWorkflow(action: string): string {
  const { inputs, outputs, runs } = parse(action);
  const mapValues = (record: object, map: (value: { value: string }) => unknown) =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));
  return stringify({
    on: { workflow_call: { inputs: mapValues(inputs, () => ({ type: 'string' })) } },
    jobs: {
      action: { 'runs-on': 'ubuntu-latest', outputs: mapValues(outputs, ({ value }) => value), steps: runs.steps },
    },
  });
}

describe.skipIf(lacks('actionlint', 'shellcheck'))('the linters', () => {
  it("pass the examples, the action's steps and its script", () => {
    expect([actionlint(WORKFLOW), actionlint(VERIFYING)]).toEqual(['', '']);
    expect(actionlint(asWorkflow(ACTION))).toBe('');
    const shellcheck = spawnSync('shellcheck', ['build.sh', 'hooks/pre-push', '../examples/hooks/pre-push'], {
      cwd: packageFile('action'),
      encoding: 'utf8',
    });
    expect([shellcheck.status, shellcheck.stdout]).toEqual([0, '']);
  });

  it('would see a mistake in either', () => {
    expect(actionlint(WORKFLOW.replace('only:', 'onyl:'))).toMatch(/input "onyl" is not defined/);
    const broken = ACTION.replace('inputs.task', 'inputs.tsak').replace(
      '"$GITHUB_ACTION_PATH/action/build.sh"',
      '$GITHUB_ACTION_PATH',
    );
    expect(actionlint(asWorkflow(broken))).toMatch(/SC2086[^]*"tsak" is not defined/);
  });
});

describe('the action and its example', () => {
  const { on, permissions, jobs } = parse(WORKFLOW);
  const steps = [parse(ACTION).runs, jobs.list, jobs.run].flatMap((holder) => holder.steps);

  it('put no expression in a script', () => {
    expect(steps.filter(({ run }) => run?.includes('${{'))).toEqual([]);
  });

  it('start only for people with write access, and leave no token in a checkout', () => {
    expect([on, permissions]).toEqual(['workflow_dispatch', {}]);
    const checkouts = steps.filter(({ uses }) => uses?.startsWith('actions/checkout'));
    expect(checkouts.map((step) => step.with['persist-credentials'])).toEqual([false, false, false, false]);
  });

  it('verify a pull request in a job that cannot write, and comment in one that has none of its code', () => {
    const { verify, comment } = parse(VERIFYING).jobs;
    const checkedOut = ({ steps }: typeof verify) => steps.flatMap((step: typeof verify) => step.with?.path ?? []);
    expect([verify.permissions, checkedOut(comment)]).toEqual([{ contents: 'read' }, ['neuralrelay']]);
    expect(VERIFYING).not.toContain('secrets.');
  });

  it('come with a backlog that loads', () => {
    const root = packageFile('examples/github');
    expect(loadBatchFile('backlog.yaml', { root, cwd: root }).entries).toHaveLength(3);
  });
});
