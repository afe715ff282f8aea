import { join } from 'node:path';
import { isFolder, isPresent, namesIn, projectPath } from '../project/paths.ts';
import { upwards } from '../support/folders.ts';
import { type FilePlace, Problems, quote } from './problems.ts';
import { configFiles, DEFAULT_HANDOFF_DIR, readConfigText } from './project-root.ts';

/**
 * The project's `handoff_dir`, from its root, for commands that only show runs. The rest of the config may be broken,
 * and the YAML library is loaded only for a project that has moved the folder.
 */
export async function readHandoffDir(root: string): Promise<string> {
  const [file] = configFiles(root);
  if (file === undefined) return DEFAULT_HANDOFF_DIR;
  let text: string;
  try {
    text = readConfigText(file);
  } catch (error) {
    if (isFolder(join(root, DEFAULT_HANDOFF_DIR))) return DEFAULT_HANDOFF_DIR;
    throw error;
  }
  const lineNumber = text.split('\n').findIndex(mayMoveHandoffDir) + 1;
  if (lineNumber === 0) return DEFAULT_HANDOFF_DIR;

  const { parseYaml, valueAt } = await import('./yaml-tree.ts');
  const ignored = new Problems(root);
  const [line = ''] = /^[ \t]*handoff_dir *:.*/m.exec(text) ?? [];
  // Where the file as a whole makes no sense, the setting's own line still may.
  const value =
    valueAt(valueAt(parseYaml(text, file, ignored), 'settings'), 'handoff_dir') ??
    valueAt(parseYaml(line.trim(), file, ignored), 'handoff_dir');
  if (value?.kind !== 'text') return DEFAULT_HANDOFF_DIR;

  const problems = new Problems(root);
  const folder = checkHandoffDir(root, value.text, problems.at(file, lineNumber, 1));
  problems.throwIfAny();
  return folder ?? DEFAULT_HANDOFF_DIR;
}

function mayMoveHandoffDir(line: string): boolean {
  if (!line.includes('handoff_dir') || line.trimStart().startsWith('#')) return false;
  return line.replace(/\s#.*/, '').replaceAll(/["']/g, '').trim() !== `handoff_dir: ${DEFAULT_HANDOFF_DIR}`;
}

/** The folder in its plain form, if chains can safely be written there. */
export function checkHandoffDir(root: string, written: string, place: FilePlace): string | undefined {
  const refuse = (fault: string): undefined =>
    place.reject(
      `handoff_dir: ${quote(written)} ${fault}. Expected a folder of its own, such as ${DEFAULT_HANDOFF_DIR}.`,
    );
  const found = projectPath(root, written);
  if ('fault' in found) return refuse(found.fault);
  if (found.real === '.') return refuse('is the project itself');
  if ([found.path, found.real].some((path) => /(^|\/)\.git(\/|$)/i.test(path))) return refuse("is in git's own folder");
  if (!isFolder(upwards(join(root, found.path)).find(isPresent) ?? root)) return refuse('has a file in its way');
  if (holdsOtherWork(root, found.real)) return refuse('already holds other files');
  return found.path;
}

/** What changes in the folder of runs is not counted as an agent's work, so it cannot be `src` or `docs`. */
function holdsOtherWork(root: string, folder: string): boolean {
  if (folder.split('/')[0] === '.neuralrelay') return false;
  const names = namesIn(join(root, folder)).filter((name) => !/^(\.|readme)/i.test(name));
  return names.length > 0 && !names.some((name) => /^\d{8}-\d{6}/.test(name));
}
