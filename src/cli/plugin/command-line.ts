// Turns what follows `/neuralrelay` into the CLI's arguments. The CLI's own grammar says which flags there are.

import type { Command, Option } from 'commander';
import { distance } from 'fastest-levenshtein';
import { platform } from '../../processes/platforms/current.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { takeFreeText } from './free-text.ts';

export interface CommandLine {
  /** `['start']`, `['plugin', 'install']`. */
  path: string[];
  /** Each with its value, as `--name=value`, so that no value can pass for a flag. */
  flags: string[];
  operands: string[];
  /** Flags of this command that stand inside unquoted text, and so were taken as part of it. */
  flagsInText: string[];
}

/** The placeholders that mark prose in the grammar. */
const PROSE = /[<[](task\.\.\.|note\.\.\.|text|note)[>\]]/;
/** macOS has a narrow space in a screenshot's name. */
const WORD = /^(?:"([^"]*)"|'([^']*)'|“([^”]*)”|((?:\\ |\u202f|\S)+))(?:\s+|$)/;
/** A whole id, or the start of one that no note would begin with. */
const RUN_ID = /^\d{8}[\d-]*(?:\s|$)/;
const FLAG_NAME = /^(--[a-z][a-z-]*|-[a-z])(=|\s+|$)/;

export function visibleCommands(parent: Command): Command[] {
  const shown = parent.createHelp().visibleCommands(parent);
  return shown.filter((command) => command.name() !== 'help');
}

export function parseCommandLine(program: Command, typed: string): CommandLine {
  const { command, path, rest } = takeCommand(program, typed.trimStart());
  const line: CommandLine = { path, flags: [], operands: [], flagsInText: [] };
  const options = command.createHelp().visibleOptions(command);
  const takesTask = PROSE.test(command.usage());

  const takeProse = (from: string, keep: (text: string) => void): string => {
    const { text, quoted, rest: after } = takeFreeText(from);
    keep(text);
    const words = new Set(quoted ? [] : text.split(/[\s=]+/));
    line.flagsInText = options.flatMap(({ long }) => (long && words.has(long) ? [long] : []));
    return after;
  };
  const takeFlag = (from: string, option: Option | undefined): string => {
    const [lead = '', name = '', separator] = FLAG_NAME.exec(from) ?? [];
    const after = from.slice(lead.length);
    const valueFollows = option?.required || (option?.optional && !optionAt(after, options));
    if (separator !== '=' && !(valueFollows && after !== '')) {
      line.flags.push(name);
      return after;
    }
    const keep = (value: string): void => void line.flags.push(`${option?.long ?? name}=${value}`);
    if (name === '--attach') return takeWord(after, (word) => keep(pathOf(word, after.startsWith(word))));
    return option && PROSE.test(option.flags) ? takeProse(after, keep) : takeWord(after, keep);
  };

  const keepOperand = (text: string): void => void line.operands.push(text);
  let ids = 0;
  for (let unread = rest; unread !== ''; ) {
    const option = optionAt(unread, options);
    const awaitsTask = takesTask && line.operands.length === ids;
    if (option || (FLAG_NAME.test(unread) && (!awaitsTask || isMistakenFlag(unread, options)))) {
      unread = takeFlag(unread, option);
    } else if (path[0] === 'tell' && ids === 0 && RUN_ID.test(unread)) {
      unread = takeWord(unread, (id) => line.operands.unshift(id));
      ids = 1;
    } else {
      unread = awaitsTask ? takeProse(unread, keepOperand) : takeWord(unread, keepOperand);
    }
  }
  return line;
}

function takeCommand(parent: Command, typed: string): { command: Command; path: string[]; rest: string } {
  const choices = visibleCommands(parent);
  if (choices.length === 0 || typed === '' || typed.startsWith('-')) return { command: parent, path: [], rest: typed };
  const [lead = '', name = ''] = /^(\S+)\s*/.exec(typed) ?? [];
  const chosen = choices.find((choice) => choice.name() === name.toLowerCase());
  if (chosen === undefined) {
    const known = choices.map((choice) => choice.name()).join(', ');
    const hint = parent.parent ? '' : '\nTo run a task: /neuralrelay start "your task"';
    throw new UserError(`There is no command "${oneLine(name, 40)}". Expected one of: ${known}.${hint}`);
  }
  const { command, path, rest } = takeCommand(chosen, typed.slice(lead.length));
  return { command, path: [chosen.name(), ...path], rest };
}

function takeWord(from: string, keep: (word: string) => void): string {
  const [lead, ...spellings] = WORD.exec(from) ?? [];
  keep(spellings.find((spelling) => spelling !== undefined) ?? '');
  return lead === undefined ? from.trimStart() : from.slice(lead.length);
}

/** A terminal escapes the path of a file that is dragged in, but on Windows `\` parts folders. */
function pathOf(word: string, isBare: boolean): string {
  const path = isBare && platform.isPosix ? word.replace(/\\(.)/g, '$1') : word;
  return path.replace(/^@/, '');
}

function optionAt(unread: string, options: Option[]): Option | undefined {
  const name = FLAG_NAME.exec(unread)?.[1];
  return name === undefined ? undefined : options.find(({ long, short }) => long === name || short === name);
}

/**
 * A task may begin with `--verbose`. But `--dryrun`, or any flag that stands alone or before a quoted task, was meant
 * for us. The CLI then refuses it, where taking it for text would spend money on a run that nobody wanted.
 */
function isMistakenFlag(unread: string, options: Option[]): boolean {
  const [lead = '', name = ''] = FLAG_NAME.exec(unread) ?? [];
  const after = unread.slice(lead.length);
  if (after === '' || options.some(({ long }) => long && distance(long, name) === 1)) return true;
  return takeFreeText(after).quoted || takeFreeText(after.replace(/^[\w.-]+\s+/, '')).quoted;
}

export function flagName(flag: string): string {
  return flag.replace(/=.*/s, '');
}

export function hasFlag({ flags }: CommandLine, ...names: string[]): boolean {
  return names.some((name) => flags.includes(name));
}

export function argumentsOf({ path, flags, operands }: CommandLine): string[] {
  return [...path, ...flags, ...(operands.length > 0 ? ['--', ...operands] : [])];
}
