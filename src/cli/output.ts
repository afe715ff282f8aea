import type { Document } from '../views/layout/document.ts';
import { wrapMessage } from '../views/layout/message.ts';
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

/** JSON escapes the C0 controls itself. The others, and the marks that reorder text, are escaped here. */
export function printJson(value: unknown): void {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  print(JSON.stringify(value, null, 2).replace(/[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g, escaped));
}
