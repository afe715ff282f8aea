// Whatever leads into the user's tree by its full path is made to lead into the worktree.

/** Launchers, and the records of Python's editable installs. */
const MAY_NAME_THE_TREE = /(^|\/)(\.?bin|Scripts)\/[^/]+$|\.(pth|egg-link)$|\/(__editable__[^/]*\.py|pyvenv\.cfg)$/;
const PATH_VARIABLES = [
  'PATH',
  'NODE_PATH',
  'PYTHONPATH',
  'VIRTUAL_ENV',
  'UV_PROJECT_ENVIRONMENT',
  'PWD',
  'OLDPWD',
  'INIT_CWD',
];

export function mayNameTheTree(path: string): boolean {
  return MAY_NAME_THE_TREE.test(path.replaceAll('\\', '/'));
}

function wholePath(folder: string): RegExp {
  return new RegExp(String.raw`(?<![\w.-])${folder.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?![\w.-])`, 'g');
}

export function namesFolder(text: string, folder: string): boolean {
  return wholePath(folder).test(text);
}

export function relocate(text: string, from: string, to: string): string {
  return text.replace(wholePath(from), () => to);
}

/**
 * With the user's virtual environment active, `pytest` would test their code and `pip` install into their packages.
 * Checks and agents inherit this process's variables, so only one such call may be under way at a time.
 */
export async function withRelocatedVariables<T>(from: string, to: string, work: () => Promise<T>): Promise<T> {
  const before = Object.fromEntries(
    PATH_VARIABLES.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])),
  );
  for (const [name, value] of Object.entries(before)) process.env[name] = relocate(value, from, to);
  try {
    return await work();
  } finally {
    Object.assign(process.env, before);
  }
}
