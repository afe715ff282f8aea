// As much of GitHub's runner as it takes to run the steps of action.yml as they are written.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';
import { packageFile } from '../../src/support/package-files.ts';
import { HOST, TOKEN } from '../support/github.ts';
import { scratchFolder } from '../support/project.ts';

interface Step {
  id?: string;
  if?: string;
  run?: string;
  env?: Record<string, string>;
  with?: Record<string, string>;
}

const ACTION = parse(readFileSync(packageFile('action.yml'), 'utf8'));

export interface JobResult {
  failed: boolean;
  log: string;
  /** The lines of the log that the runner would act on. */
  commands: string[];
  summary: string;
  outputs: Record<string, string>;
  /** What the upload would be given. */
  upload?: Record<string, string>;
}

export async function runAction(workspace: string, inputs: Record<string, string>, jobEnv: NodeJS.ProcessEnv) {
  const context = new Map([['github.token', TOKEN]]);
  const expand = (value: string) =>
    value.replace(
      /\$\{\{ (.+?) \}\}/g,
      (_, names: string) =>
        names
          .split(' || ')
          .map((name) => context.get(name))
          .find(Boolean) ?? '',
    );
  const expandAll = (record: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, expand(value)]));
  for (const [name, { default: fallback = '' }] of Object.entries<{ default?: string }>(ACTION.inputs))
    context.set(`inputs.${name}`, inputs[name] ?? expand(fallback));

  const result: JobResult = { failed: false, log: '', commands: [], summary: '', outputs: {} };
  const temp = scratchFolder();
  for (const step of ACTION.runs.steps as Step[]) {
    const terms = step.if?.split(' && ') ?? [];
    const holds = (term: string) => {
      const [, name = '', is, value] = /^(\S+) ([!=]=) '(.*)'$/.exec(term) ?? [];
      return term === 'always()' || ((context.get(name) ?? '').toLowerCase() === value) === (is === '==');
    };
    if ((result.failed && !terms.includes('always()')) || !terms.every(holds)) continue;
    if (step.run === undefined) {
      result.upload = expandAll(step.with);
      continue;
    }
    const files = { GITHUB_OUTPUT: join(temp, 'output'), GITHUB_STEP_SUMMARY: join(temp, 'summary') };
    for (const file of Object.values(files)) writeFileSync(file, '');
    const runner = {
      GITHUB_ACTION_PATH: packageFile(),
      GITHUB_WORKSPACE: workspace,
      GITHUB_SERVER_URL: `https://${HOST}`,
    };
    const env = { ...runner, ...jobEnv, ...files, RUNNER_TEMP: temp, ...expandAll(step.env) };
    const child = spawn('bash', ['-eo', 'pipefail', '-c', step.run], {
      cwd: workspace,
      env,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);

    result.failed ||= child.exitCode !== 0;
    result.log += stdout + stderr;
    const heeded = stdout.replace(/^::stop-commands::(.+)$[^]*?^::\1::$/gm, '') + stderr;
    result.commands.push(...(heeded.match(/^\s*::.*|##\[.*/gm) ?? []).map((line) => line.trim()));
    result.summary += readFileSync(files.GITHUB_STEP_SUMMARY, 'utf8');
    for (const [, name, , value = ''] of readFileSync(files.GITHUB_OUTPUT, 'utf8').matchAll(
      /^(.+)<<(.+)\n([^]*?)\n\2$/gm,
    ))
      context.set(`steps.${step.id}.outputs.${name}`, value);
  }
  for (const [name, { value }] of Object.entries<{ value: string }>(ACTION.outputs))
    result.outputs[name] = expand(value);
  return result;
}
