import { basename, resolve } from 'node:path';
import { isFolder, isPresent, namesIn } from '../project/paths.ts';
import { packageFile } from '../support/package-files.ts';
import { didYouMean } from './spelling.ts';

export const DEFAULT_PIPELINE = `pipeline:
  - name: requirements
    agent: ba-agent
    model_preference: sonnet
  - name: implementation
    agent: dev-agent
    model_preference: opus
  - name: testing
    agent: test-agent
    model_preference: sonnet
  - name: review
    agent: review-agent
    model_preference: opus
`;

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
  return `${didYouMean(written, templateNames())} The templates are: ${templateNames().join(', ')}.`;
}
