import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { isFolder, isPresent, namesIn } from '../project/paths.ts';
import { UserError } from '../support/errors.ts';
import { packageFile } from '../support/package-files.ts';
import { quote } from './problems.ts';
import { amongKnown } from './spelling.ts';

export const DEFAULT_TEMPLATE = 'full';

export const QUICK_PIPELINE = `pipeline:
  - { name: implementation, agent: dev-agent, model_preference: sonnet }
  - { name: testing, agent: test-agent, model_preference: sonnet }
`;

function templateNames(): string[] {
  return namesIn(packageFile('examples', 'templates')).map((file) => basename(file, '.yaml'));
}

/** A file in the first of `folders` that has it, or else a template. */
export function findPipeline(written: string, folders: string[]): { file: string; template?: string } | undefined {
  const paths = folders.map((folder) => resolve(folder, written.replaceAll('\\', '/')));
  const file = paths.find((path) => isPresent(path) && !isFolder(path));
  if (file !== undefined) return { file };
  const template = written.toLowerCase().replace(/\.ya?ml$/, '');
  if (!templateNames().includes(template)) return undefined;
  return { template, file: packageFile('examples', 'templates', `${template}.yaml`) };
}

/** The end of a message about a template that does not exist. */
export function templateAdvice(written: string): string {
  return amongKnown(written, templateNames(), 'templates');
}

export function templateText(name: string): string {
  const template = findPipeline(name, []);
  if (template === undefined) throw new UserError(`There is no template ${quote(name)}.${templateAdvice(name)}`);
  return readFileSync(template.file, 'utf8');
}
