import { basename, join } from 'node:path';
import { packageIn } from '../../../project/manifests/project-files.ts';
import { workspacesOf } from '../../../project/manifests/workspaces.ts';
import type { Words } from '../../../project/shell/arguments.ts';
import { expandedSteps } from '../../../project/shell/steps.ts';
import { TEST_TASK } from './task-names.ts';

const OVER_PACKAGES = /^(turbo|lerna|run-many|affected|workspaces|-r|-F|-ws|(--)?recursive|--workspaces|--filter.*)$/;

export interface MemberTests {
  /** From the workspace's root. */
  member: string;
  steps: Words[];
}

/** The test scripts that a step runs in the packages of a workspace. */
export function testScriptsOf(step: Words): string[] {
  if (!step.some((word) => OVER_PACKAGES.test(basename(word)))) return [];
  return step.flatMap((word) => word.replace(/^--?\w+=/, '').split(',')).filter((word) => TEST_TASK.test(word));
}

/** What those scripts come down to, in each package that has one. */
export function memberTests(steps: readonly Words[], folder: string): MemberTests[] {
  return memberScripts(steps.flatMap(testScriptsOf), folder);
}

export function memberScripts(names: readonly string[], folder: string): MemberTests[] {
  if (names.length === 0) return [];
  return workspacesOf(folder).flatMap((member) => {
    const scripts = packageIn(join(folder, member))?.scripts ?? {};
    const own = names.filter((name) => Object.hasOwn(scripts, name));
    return own.map((name) => ({ member, steps: expandedSteps(`npm run ${name}`, join(folder, member)) }));
  });
}
