import { surplus } from '../../support/collections.ts';
import { argumentLosses, type CheckScope, leavesOutAny, reachLosses } from './command-changes.ts';
import type { Setting } from './settings.ts';

const STRICT =
  /^(strict\w*|no(Implicit|Unused|Unchecked|Fallthrough|Property)\w+|exactOptionalPropertyTypes|checkJs|(disallow|warn)_\w+|check_untyped_defs|xfail_strict|recommended|check-coverage)$/;
const LENIENT =
  /^(noCheck|suppress\w+|ignore_errors|exit[-_]zero|disable-all|dangerouslyIgnoreUnhandledErrors|update)$/;
const LEAVES_OUT =
  /^(extend[-_])?(ignore(s|Patterns)?|eslintIgnore|exclude(-\w+)?|disable(_error_code)?|norecursedirs|testPathIgnorePatterns|per[-_]file[-_]ignores)$/;
const RULE_NAME = /^([A-Z]+\d*|[^/]*:[A-Z]+\d*)$/;
const TAKES_IN = /^(includes?|files|testpaths|testMatch|spec)$/;
const SELECTS = /^((extend[-_])?select|enable|extends)$/;
const FLOOR = /^(lines|branches|functions|statements|fail[-_]under)$/;
const SEVERITIES = [/^(off|allow|0)$/, /^(warn|info|1)$/, /^(error|deny|forbid|2)$/];

/** In what ways a tool's present settings ask less than its earlier ones. Each is a clause for a message. */
export function settingLosses(before: readonly Setting[], after: readonly Setting[], scope: CheckScope): string[] {
  const identity = (setting: Setting): string => `${nameOf(setting)}=${setting.value}`;
  const gained = surplus(after, before, identity);
  const lost = surplus(before, after, identity);
  const options = (settings: readonly Setting[]): string[] =>
    valuesOf('addopts', settings).flatMap((text) => text.split(/\s+/));
  return [
    ...gained
      .filter((setting) => forgives(setting) || (!scope.itemised && leavesOut(setting, scope)))
      .map((setting) => `it gained ${shown(setting)}`),
    ...lost.filter((setting) => isEased(setting, gained)).map((setting) => `it lost ${shown(setting)}`),
    ...(scope.itemised ? [] : droppedFiles(before, after, scope)),
    ...argumentLosses(options(before), options(after), scope),
  ];
}

function forgives(setting: Setting): boolean {
  const name = nameOf(setting);
  if (setting.value === 'true') return LENIENT.test(name);
  if (setting.value === 'false') return STRICT.test(name) || (name === 'enabled' && setting.keys.includes('linter'));
  return severityOf(setting) === 0;
}

function leavesOut({ keys, value }: Setting, { files }: CheckScope): boolean {
  if (keys.includes('coverage')) return false;
  const key = keys.findLast((name) => LEAVES_OUT.test(name));
  if (key === undefined && !(TAKES_IN.test(keys.at(-1) ?? '') && value.startsWith('!'))) return false;
  // Leaving out a folder of build output hides nothing.
  return RULE_NAME.test(value) || key?.startsWith('disable') === true || leavesOutAny(value, files);
}

/** Whether nothing that was gained makes up for a setting that was lost. */
function isEased(lost: Setting, gained: readonly Setting[]): boolean {
  const name = nameOf(lost);
  const instead = gained.filter((setting) => nameOf(setting) === name);
  if (STRICT.test(name))
    return lost.value === 'true' && instead.length === 0 && !valuesOf('strict', gained).includes('true');
  if (FLOOR.test(name))
    return Number(lost.value) > 0 && !instead.some(({ value }) => Number(value) >= Number(lost.value));
  if (name === 'extends') return instead.length === 0;
  if (SELECTS.test(name))
    return !gained.some(
      (other) => SELECTS.test(nameOf(other)) && (other.value === 'ALL' || lost.value.startsWith(other.value)),
    );
  return severityOf(lost) === 2 && !instead.some((setting) => severityOf(setting) !== 1);
}

function droppedFiles(before: readonly Setting[], after: readonly Setting[], { files }: CheckScope): string[] {
  const paths = (settings: readonly Setting[]): string[] =>
    settings
      .filter(({ keys, value }) => TAKES_IN.test(keys.at(-1) ?? '') && !value.startsWith('!'))
      .filter(({ keys }) => !keys.includes('overrides') && !keys.includes('coverage'))
      .map(({ value }) => value);
  // A first `files` in ESLint's flat config only aims the rules that stand beside it.
  if (paths(before).length === 0 && !after.some(({ keys }) => keys.at(-1) === 'include')) return [];
  return reachLosses(paths(before), paths(after), files);
}

/** 0 for off, 1 for a warning, 2 for an error; -1 where the setting is not a lint rule's level. */
function severityOf({ keys, value }: Setting): number {
  const isRule = /^\d$/.test(value)
    ? keys.at(-2) === 'rules'
    : keys.some((key) => /^(rules|lints|categories)$/.test(key));
  return isRule ? SEVERITIES.findIndex((level) => level.test(value)) : -1;
}

function nameOf({ keys }: Setting): string {
  return keys.findLast((key) => key !== 'level') ?? '';
}

function valuesOf(name: string, settings: readonly Setting[]): string[] {
  return settings.filter((setting) => nameOf(setting) === name).map(({ value }) => value);
}

function shown(setting: Setting): string {
  return `\`${nameOf(setting)}: ${setting.value}\``;
}
