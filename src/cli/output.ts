import { type Document, spelledOut } from '../views/layout/document.ts';
import { wrapMessage } from '../views/layout/measure.ts';
import { isTerminal, screenOf } from '../views/layout/screen.ts';
import { terminalText } from '../views/layout/terminal.ts';

export interface JsonFlag {
  json?: boolean;
}

/** Prints a command's result: `data` under `--json`, and else `shown`. `pipedWidth` is as for `screenOf`. */
export function show({ json }: JsonFlag, data: unknown, shown: Document | string, pipedWidth?: number): void {
  if (json) printJson(data);
  else print(typeof shown === 'string' ? shown : terminalText(shown, screenOf(process.stdout, pipedWidth)));
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function warn(text: string): void {
  const { stderr } = process;
  stderr.write(`${isTerminal(stderr) ? wrapMessage(text, screenOf(stderr).width) : text}\n`);
}

export function printJson(value: unknown): void {
  print(spelledOut(JSON.stringify(value, null, 2)));
}
