// The files that the docs show go through the readers that they are for.
import { describe, expect, it } from 'vitest';
import { loadBatchFile } from '../../src/batch/batch-file.ts';
import { loadComparison } from '../../src/compare/compare-file.ts';
import { loadPlan } from '../../src/config/plan.ts';
import { SETTINGS } from '../../src/config/settings.ts';
import { readSubmission } from '../../src/protocol/submission.ts';
import { packageFile } from '../../src/support/package-files.ts';
import { config, planOf, problemsOf, withAgent } from '../config/load.ts';
import { folderWith } from '../support/project.ts';
import { CODE_BLOCKS, read } from './pages.ts';

/** The files that the examples name. */
const NAMED = {
  'services/api/app.py': '',
  'tasks/discount.md': 'Add a discount code.',
  'test/discount.hidden.test.js': '',
};

const blocks = (page: string, language: string) =>
  CODE_BLOCKS.filter((block) => block.page === page && block.lang === language).map(({ value }) => value);

/** Whatever is no list of tasks and no workflow is read as a config, and fails if it is not one. */
function load(text: string) {
  const root = folderWith({ ...NAMED, 'example.yaml': text });
  const place = { root, cwd: root };
  if (/^(arms|repeats):/m.test(text)) return loadComparison('example.yaml', place).tasks;
  if (/^(- |tasks:)/m.test(text)) return loadBatchFile('example.yaml', place).entries;
  return planOf({ ...NAMED, ...config(text) }).stages;
}

const isWorkflow = (text: string) => /^ *(- )?uses:/m.test(text);

it.each(CODE_BLOCKS.filter(({ lang, value }) => /^ya?ml$/.test(lang) && !isWorkflow(value)))(
  'the YAML at $where loads',
  ({ value }) => {
    expect(load(value)).not.toEqual([]);
  },
);

it.each(CODE_BLOCKS.filter(({ lang, value }) => /^(md|markdown)$/.test(lang) && value.startsWith('---')))(
  'the agent at $where loads',
  ({ value }) => {
    expect(planOf(withAgent(value)).stages).toHaveLength(1);
  },
);

describe('docs/configuration.md', () => {
  const page = 'docs/configuration.md';

  it('starts with the real default', () => {
    expect(planOf(config(blocks(page, 'yaml')[0]))).toEqual({
      ...planOf({}, { pipeline: 'full' }),
      source: 'neuralrelay.yaml',
    });
  });

  it('shows real error messages', () => {
    const text = 'pipeline:\n  - name: a\n    agent: ba-agent\n    aproval: required\nsettings:\n  stall_timeout: 10';
    expect(blocks(page, 'text')).toEqual([problemsOf(config(text)).join('\n')]);
  });

  it.each(Object.keys(SETTINGS))('describes the setting %s', (key) => {
    expect(read(page)).toContain(`| \`${key}\` |`);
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

  const handoff = JSON.parse(blocks('examples/custom-agent/README.md', 'json')[0] ?? '');
  expect(readSubmission({ handoff }, stage!.handoff)).toMatchObject({ problems: [] });
  delete handoff.pages[0].title;
  expect(readSubmission({ handoff }, stage!.handoff)).toMatchObject({
    problems: ['handoff.pages[0].title: is missing'],
  });
});
