import { basename } from 'node:path';
import { namesIn } from '../project/paths.ts';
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

export function findTemplate(written: string): { name: string; file: string } | undefined {
  const wanted = written.toLowerCase().replace(/\.ya?ml$/, '');
  const name = templateNames().find((candidate) => candidate === wanted);
  return name === undefined ? undefined : { name, file: packageFile('examples', 'templates', `${name}.yaml`) };
}

/** The end of a message about a template that does not exist. */
export function templateAdvice(written: string): string {
  return `${didYouMean(written, templateNames())} The templates are: ${templateNames().join(', ')}.`;
}
