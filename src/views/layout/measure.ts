// Measuring and wrapping lines. The libraries that know wide characters take as long to load as Node takes to start,
// and `status` is run often, so they are loaded only for a line that needs them.
import { createRequire } from 'node:module';
import { stripVTControlCharacters } from 'node:util';

type Libraries = [typeof import('string-width'), typeof import('wrap-ansi')];

const require = createRequire(import.meta.url);
// Node 21 and early 22 cannot require a module, so there they are loaded up front.
let loaded: Libraries | undefined = process.features.require_module
  ? undefined
  : await Promise.all([import('string-width'), import('wrap-ansi')]);

function libraries(): Libraries {
  loaded ??= [require('string-width'), require('wrap-ansi')] as Libraries;
  return loaded;
}

const ONE_CELL_EACH = /^[ -~·…✓✗•→—]*$/;

/** In terminal cells. */
export function widthOf(line: string): number {
  const plain = stripVTControlCharacters(line);
  if (ONE_CELL_EACH.test(plain)) return plain.length;
  const [{ default: stringWidth }] = libraries();
  return stringWidth(plain);
}

export function widest(lines: readonly string[]): number {
  return lines.reduce((most, line) => Math.max(most, widthOf(line)), 0);
}

export function padding(line: string, width: number): string {
  return ' '.repeat(Math.max(0, width - widthOf(line)));
}

export function wrap(painted: string, width: number): string[] {
  return painted.split('\n').flatMap((line) => (widthOf(line) <= width ? line : breakLine(line, Math.max(2, width))));
}

function breakLine(line: string, width: number): string[] {
  if (ONE_CELL_EACH.test(line)) {
    const wordsThatFit = String.raw`\S.{0,${width - 1}}(?<! )(?= |$)`;
    const startOfLongWord = String.raw`\S{${width}}`;
    return line.match(new RegExp(`${wordsThatFit}|${startOfLongWord}`, 'g')) ?? [''];
  }
  const [, { default: wrapAnsi }] = libraries();
  return wrapAnsi(line, width, { hard: true }).split('\n');
}

/** Wraps `painted` so that all its lines stand clear of `lead`. */
export function hang(lead: string, painted: string, width: number): string[] {
  const indent = widthOf(lead);
  return wrap(painted, width - indent).map((line, index) => `${index === 0 ? lead : ' '.repeat(indent)}${line}`);
}
