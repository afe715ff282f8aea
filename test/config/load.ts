import { loadPlan } from '../../src/config/plan.ts';
import { UserError } from '../../src/support/errors.ts';
import { type Files, folderWith } from '../support/project.ts';

export type Content = Files[string];
type Options = Partial<Parameters<typeof loadPlan>[0]>;

export function planOf(files: Files, options: Options = {}) {
  const root = folderWith(files);
  return loadPlan({ root, cwd: root, ...options });
}

/** The lines of the `UserError` that `action` must throw. */
export function refusal(action: () => unknown): string[] {
  try {
    action();
  } catch (error) {
    if (error instanceof UserError) return error.message.split('\n');
    throw error;
  }
  throw new Error('Expected a UserError, and nothing was thrown.');
}

export const problemsOf = (files: Files, options?: Options) => refusal(() => planOf(files, options));

export const config = (text: Content): Files => ({ 'neuralrelay.yaml': text });

/** A project whose one stage runs this agent file. */
export const withAgent = (text: Content, more: Files = {}): Files => ({
  ...config('pipeline:\n  - { name: work, agent: mine }\n'),
  'agents/mine.md': text,
  ...more,
});

export const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');
