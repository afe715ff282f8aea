import { dirname, join } from 'node:path';
import { LIMITS } from '../protocol/limits.ts';
import { readText } from '../support/read-text.ts';
import { isFolder, isPresent, projectPath } from './paths.ts';
import { type Place, Problems, quote } from './problems.ts';
import { configFiles, DEFAULT_HANDOFF_DIR } from './project-root.ts';

/**
 * The project's `handoff_dir`, from its root, for commands that only show runs. The rest of the config may be broken,
 * and the YAML library is loaded only for a project that has moved the folder.
 */
export async function readHandoffDir(root: string): Promise<string> {
  const [file] = configFiles(root);
  if (file === undefined) return DEFAULT_HANDOFF_DIR;
  let text: string;
  try {
    text = readText(file, { what: 'config', limitBytes: LIMITS.configBytes });
  } catch (error) {
    if (isFolder(join(root, DEFAULT_HANDOFF_DIR))) return DEFAULT_HANDOFF_DIR;
    throw error;
  }
  const lines = text.split('\n');
  const index = lines.findIndex(movesHandoffDir);
  if (index === -1) return DEFAULT_HANDOFF_DIR;

  const { parseYaml } = await import('./yaml-tree.ts');
  const ignored = new Problems(root);
  // Where the file as a whole does not parse, the setting's own line still may.
  const alone = `settings:\n  ${/handoff_dir[^,}]*/.exec(lines[index] ?? '')?.[0]}`;
  let value = parseYaml(text, file, ignored) ?? parseYaml(alone, file, ignored);
  for (const key of ['settings', 'handoff_dir']) {
    value = value?.kind === 'map' ? value.entries.find((entry) => entry.key === key)?.value : undefined;
  }
  if (value?.kind !== 'text') return DEFAULT_HANDOFF_DIR;

  const problems = new Problems(root);
  const folder = checkHandoffDir(root, value.text, problems.at(file, index + 1, 1));
  problems.throwIfAny();
  return folder ?? DEFAULT_HANDOFF_DIR;
}

function movesHandoffDir(line: string): boolean {
  const setting = /^[^#]*?handoff_dir([^#]*)/.exec(line)?.[1];
  return setting !== undefined && setting.replace(/["'\s]/g, '') !== `:${DEFAULT_HANDOFF_DIR}`;
}

/** The folder in its plain form, if chains can safely be written there. */
export function checkHandoffDir(root: string, written: string, place: Place): string | undefined {
  const refuse = (fault: string): undefined =>
    place.reject(
      `handoff_dir: ${quote(written)} ${fault}. Expected a folder of its own, such as ${DEFAULT_HANDOFF_DIR}.`,
    );
  const found = projectPath(root, written);
  if ('fault' in found) return refuse(found.fault);
  if (found.real === '.') return refuse('is the project itself');
  if ([found.path, found.real].some((path) => /(^|\/)\.git(\/|$)/i.test(path))) return refuse("is in git's own folder");
  if (!isFolder(nearestPresent(join(root, found.path)))) return refuse('has a file in its way');
  return found.path;
}

function nearestPresent(path: string): string {
  return isPresent(path) || dirname(path) === path ? path : nearestPresent(dirname(path));
}
