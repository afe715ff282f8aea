import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckRequest } from '../../../src/evidence/checks/run-check.ts';
import { type Files, folderWith } from '../../support/project.ts';
import type { ToolSet } from '../../support/tools.ts';
import { type CheckResult, run } from '../checks/running.ts';

export interface Project {
  root: string;
  run: (command: string, more?: Partial<CheckRequest>) => Promise<CheckResult>;
}

/** A project that has the packages and programs of a tool set. */
export function projectOn({ folder, path }: ToolSet, files: Files, { hasPackages = true } = {}): Project {
  const root = folderWith({ 'package.json': '{}', ...files });
  if (hasPackages) symlinkSync(join(folder, 'node_modules'), join(root, 'node_modules'));
  const variables = { PATH: path, PYTHONDONTWRITEBYTECODE: '1' };
  return { root, run: (command, more) => run(root, command, { variables, ...more }) };
}
