import { posix } from 'node:path';
import { isCode } from '../../project/files.ts';
import { packageIn } from '../../project/manifests.ts';
import { packageScriptOf } from '../../project/shell/steps.ts';
import type { Observation } from '../../protocol/evidence.ts';
import type { Check } from '../../protocol/plan.ts';
import { groupBy, surplus, unique } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { count, listSome } from '../../support/text.ts';
import { type CheckScope, commandLosses, seenFrom } from './command-changes.ts';
import { type CheckCommand, commandsBehind, type ReadFile } from './commands.ts';
import { settingLosses } from './setting-changes.ts';
import { readSettings, type Setting } from './settings.ts';
import { SHARED_FILES, TOOLS, type Tool } from './tools.ts';

const IN_EVERY_PACKAGE = /^(-r|-ws|--recursive|--workspaces|workspaces|turbo|lerna|nx)$/;

/** Two trees: an earlier one, and the present. */
export interface Versions {
  before: ReadFile;
  after: ReadFile;
  /** What the agents changed between them. */
  changed: readonly string[];
  /** Every path in the present tree. */
  files: readonly string[];
}

export interface CheckThenAndNow {
  before: Check;
  after: Check;
  itemised: boolean;
  /** How many of its earlier tests are gone or skipped, although their files are as they were. */
  stoppedTests: number;
}

/** An edit to how a check runs, and what it gives up, if anything. */
interface Adjustment {
  files: string[];
  losses: string[];
  aboutTests: boolean;
}

/** `check_changed`, where a check's scripts or its tools' settings now ask less. */
export async function narrowedCheck(check: CheckThenAndNow, versions: Versions): Promise<Observation[]> {
  const { cwd, name } = check.after;
  const scope: CheckScope = { files: seenFrom(cwd, versions.files.filter(isCode)), itemised: check.itemised };
  const before = await allCommands(check.before, versions, versions.before);
  const after = await allCommands(check.after, versions, versions.after);
  const written = before.map(({ words }) => words.join(' ')).join('\n');
  const adjustments = commandAdjustments(before, after, scope, versions);
  for (const tool of TOOLS.filter(({ command }) => command.test(written))) {
    adjustments.push(
      ...(await settingAdjustments(tool, written, cwd, scope, versions)),
      ...(await silencedFiles(tool, versions)),
    );
  }
  const stopsTests = ({ aboutTests }: Adjustment): boolean => aboutTests && check.stoppedTests > 0;
  const guilty = adjustments.filter((adjustment) => adjustment.losses.length > 0 || stopsTests(adjustment));
  if (guilty.length === 0) return [];
  const stopped = guilty.some(stopsTests)
    ? [`it leaves out ${count(check.stoppedTests, 'test')} that it ran before`]
    : [];
  const losses = unique([...guilty.flatMap((adjustment) => adjustment.losses), ...stopped]);
  const edited = unique(guilty.flatMap((adjustment) => adjustment.files));
  const message = `After the edit to ${listSome(edited, 3)}, \`${check.after.run}\` asks less: ${listSome(losses, 6)}.`;
  return [
    { code: 'check_changed', subject: name, message, blocking: true, files: edited, fingerprint: digest(losses) },
  ];
}

/** In a monorepo, a script that is run in every package leads to each edited package's own. */
async function allCommands({ run, cwd }: Check, versions: Versions, read: ReadFile): Promise<CheckCommand[]> {
  const direct = await commandsBehind(run, cwd, read);
  const spread = direct.filter(({ words }) => words.some((word) => IN_EVERY_PACKAGE.test(word)));
  const isSpread = (name: string): boolean =>
    spread.some(({ words }) => words.includes(name) || packageScriptOf(words) === name);
  const manifests = versions.changed.filter((path) => path.endsWith('/package.json') && versions.files.includes(path));
  const members: CheckCommand[] = [];
  for (const manifest of manifests) {
    const text = await read(manifest);
    for (const name of Object.keys(packageIn('', () => text)?.scripts ?? {}).filter(isSpread))
      members.push(...(await commandsBehind(`npm run ${name}`, posix.dirname(manifest), read)));
  }
  return [...direct, ...members];
}

function commandAdjustments(
  before: CheckCommand[],
  after: CheckCommand[],
  scope: CheckScope,
  { changed }: Versions,
): Adjustment[] {
  const identity = ({ words, decides }: CheckCommand): string => `${decides} ${words.join(' ')}`;
  const differing = [...surplus(before, after, identity), ...surplus(after, before, identity)];
  const files = unique(differing.flatMap((command) => command.files)).filter((file) => changed.includes(file));
  return files.length === 0 ? [] : [{ files, losses: commandLosses(before, after, scope), aboutTests: true }];
}

async function settingAdjustments(
  tool: Tool,
  written: string,
  cwd: string,
  scope: CheckScope,
  versions: Versions,
): Promise<Adjustment[]> {
  const isUsed = (path: string): boolean => {
    const name = posix.basename(path);
    if (/(^|\/)(fixtures|testdata|examples?|templates?)\//.test(path)) return false;
    if (/^tsconfig\.(?!base\.|json)/.test(name) && !written.includes(name) && !/ (-b|--build)\b/.test(written))
      return false;
    return tool.files.test(name) || (tool.section !== undefined && SHARED_FILES.test(name));
  };
  const settingsIn = async (path: string, read: ReadFile): Promise<Setting[]> => {
    const settings = await readSettings(path, await read(path));
    return SHARED_FILES.test(posix.basename(path))
      ? settings.filter(({ keys }) => tool.section?.test(keys.join('.')))
      : settings;
  };
  // Pooled by folder, so that settings which only moved to another file are no loss.
  const adjustments: Adjustment[] = [];
  for (const [folder, paths] of groupBy(versions.changed.filter(isUsed), (path) => posix.dirname(path))) {
    const pool = { files: [] as string[], before: [] as Setting[], after: [] as Setting[] };
    for (const path of paths) {
      const before = await settingsIn(path, versions.before);
      const after = await settingsIn(path, versions.after);
      if (digest(before) !== digest(after)) pool.files.push(path);
      pool.before.push(...before);
      pool.after.push(...after);
    }
    const isNewPart =
      folder !== cwd &&
      pool.before.length === 0 &&
      versions.files.every((file) => !file.startsWith(`${folder}/`) || versions.changed.includes(file));
    if (pool.files.length === 0 || isNewPart) continue;
    const fromTop = scope.files.map((file) => posix.join(cwd, file));
    const files = seenFrom(folder, fromTop);
    const aboutTests = tool.runsTests === true;
    const losses = settingLosses(pool.before, pool.after, { files, itemised: scope.itemised && aboutTests });
    adjustments.push({ files: pool.files, losses, aboutTests });
  }
  return adjustments;
}

async function silencedFiles({ silencer }: Tool, { changed, before, after }: Versions): Promise<Adjustment[]> {
  const adjustments: Adjustment[] = [];
  for (const path of silencer === undefined ? [] : changed.filter(isCode)) {
    const [comment] = silencer?.exec(await after(path)) ?? [];
    const old = comment === undefined ? '' : await before(path);
    // A new file that is silenced from the start is most often generated.
    if (old === '' || silencer?.test(old)) continue;
    adjustments.push({ files: [path], losses: [`\`${comment}\` turns it off for ${path}`], aboutTests: false });
  }
  return adjustments;
}
