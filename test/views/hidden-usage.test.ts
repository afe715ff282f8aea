import { expect, it } from 'vitest';
import { loadPlan } from '../../src/config/plan.ts';
import { projectHidesUsage } from '../../src/views/hidden-usage.ts';
import { folderWith } from '../support/project.ts';

it.each(['false', 'No', 'n', 'off', 'disabled', 'none', '0', 'true', 'on', '1'])(
  'reads "token_tracking: %s" as the config does',
  (value) => {
    const root = folderWith({ 'neuralrelay.yaml': `settings:\n  token_tracking: ${value}\n` });
    expect(projectHidesUsage(root)).toBe(!loadPlan({ root, cwd: root }).settings.tokenTracking);
  },
);
