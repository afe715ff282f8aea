import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { loadPlan } from '../../src/config/plan.ts';
import { SETTINGS } from '../../src/config/settings.ts';
import { readSubmission } from '../../src/protocol/submission.ts';
import { packageFile } from '../../src/support/package-files.ts';
import { config, planOf, problemsOf, withAgent } from './load.ts';

const read = (path: string) => readFileSync(packageFile(path), 'utf8');
const blocks = (page: string, language: string) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, text = '']) => text);

describe('docs/configuration.md', () => {
  const page = read('docs/configuration.md');
  const [first = '', ...others] = blocks(page, 'yaml');

  it('starts with the real default', () => {
    expect(planOf(config(first))).toEqual({ ...planOf({}), source: 'neuralrelay.yaml' });
  });

  it.each(others)('has a config that loads and changes something (%#)', (text) => {
    expect(planOf({ ...config(text), 'services/api/app.py': '' })).not.toEqual(planOf({}));
  });

  it('has an agent that loads', () => {
    const [agent = ''] = blocks(page, 'markdown');
    expect(planOf(withAgent(agent)).stages[0]).toMatchObject({ maxTurns: 10, handoff: { type: 'note' } });
  });

  it('shows real error messages', () => {
    const text = 'pipeline:\n  - name: a\n    agent: ba-agent\n    aproval: required\nsettings:\n  stall_timeout: 10';
    expect(blocks(page, 'text')).toEqual([`${problemsOf(config(text)).join('\n')}\n`]);
  });

  it.each(Object.keys(SETTINGS))('describes the setting %s', (key) => {
    expect(page).toContain(`| \`${key}\` |`);
  });
});

it('loads examples/custom-agent, whose schema takes the handoff that its README shows', () => {
  const root = packageFile('examples/custom-agent');
  const stage = loadPlan({ root, cwd: root }).stages[2];
  expect(stage).toMatchObject({
    agent: 'docs-agent',
    model: 'haiku',
    handoff: { type: 'custom', name: 'docs_update' },
  });

  const handoff = JSON.parse(blocks(read('examples/custom-agent/README.md'), 'json')[0] ?? '');
  expect(readSubmission({ handoff }, stage!.handoff)).toMatchObject({ problems: [] });
  delete handoff.pages[0].title;
  expect(readSubmission({ handoff }, stage!.handoff)).toMatchObject({
    problems: ['handoff.pages[0].title: is missing'],
  });
});
