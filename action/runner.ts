// What a step says to GitHub's runner. A task's text must not be able to say any of it.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';

export function runnerVariable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. This script is a step of action.yml.`);
  return value;
}

export function setOutput(name: string, value: string): void {
  const end = randomUUID();
  appendFileSync(runnerVariable('GITHUB_OUTPUT'), `${name}<<${end}\n${value}\n${end}\n`);
}

export function addToSummary(markdown: string): void {
  appendFileSync(runnerVariable('GITHUB_STEP_SUMMARY'), `${markdown}\n\n`);
}

/** For the job's page. */
export interface Notes {
  /** Takes our own fixed words. */
  warn: (warning: string) => void;
  /** Takes a whole command, with its text escaped. */
  annotate: (command: string) => void;
}

/** Does `work` while the runner takes no line of the log for a command. All of it must log to stdout, to keep order. */
export async function withCommandsStopped<Result>(work: (notes: Notes) => Promise<Result>): Promise<Result> {
  const resume = randomUUID();
  const commands: string[] = [];
  const annotate = (command: string): void => void commands.push(command);
  console.log(`::stop-commands::${resume}`);
  try {
    return await work({ annotate, warn: (warning) => annotate(`::warning::${warning}`) });
  } finally {
    console.log(`\n::${resume}::`);
    for (const command of commands) console.log(command);
  }
}
