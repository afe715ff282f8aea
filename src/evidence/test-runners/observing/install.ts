import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { quote } from 'shell-quote';
import which from 'which';
import { platform } from '../../../processes/platforms/current.ts';
import { programFile } from '../../../support/package-files.ts';
import { NAME_PYTEST_PLUGIN, PYTEST_PLUGIN } from '../pytest.ts';
import { UNITTEST_OBSERVER } from '../unittest.ts';
import { FOLDER_PREFIX, preloadOption, prepend, STEERING_PRELOAD } from './environment.ts';
import { PYTHON_SHARED, SITE_CUSTOMIZE } from './python.ts';
import { PYTHON_TRACER } from './python-tracing.ts';
import type { ObserverSettings } from './report.ts';

const PYTHON_STARTERS = [
  'python',
  'python3',
  'pytest',
  'py.test',
  'coverage',
  'uv',
  'poetry',
  'pdm',
  'pipenv',
  'tox',
  'django-admin',
];

const PYTHON_FILES = {
  'sitecustomize.py': SITE_CUSTOMIZE,
  'neuralrelay_observing.py': PYTHON_SHARED,
  'neuralrelay_tracing.py': PYTHON_TRACER,
  'neuralrelay_unittest.py': UNITTEST_OBSERVER,
  'neuralrelay_pytest.py': PYTEST_PLUGIN,
  // An entry point does no harm where the folder is lost on the way. A name in PYTEST_PLUGINS would fail the run.
  'neuralrelay_pytest-1.dist-info/METADATA': 'Metadata-Version: 2.1\nName: neuralrelay-pytest\nVersion: 1\n',
  'neuralrelay_pytest-1.dist-info/entry_points.txt': '[pytest11]\nneuralrelay = neuralrelay_pytest\n',
};

export function newObserverFolder(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), FOLDER_PREFIX)));
}

/**
 * Writes the observers into their folder, and returns the environment that loads them. An environment reaches a
 * runner through any wrapper, and leaves the user's command as it is.
 */
export function installObservers(settings: ObserverSettings, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { folder } = settings;
  const write = (name: string, text: string): string => {
    const file = join(folder, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode: 0o700 });
    return file;
  };
  for (const name of ['reports', 'coverage', 'traces', 'starting']) mkdirSync(join(folder, name));
  const settingsFile = write('settings.json', JSON.stringify(settings));

  // The project's Node may be too old for the observers. Its tests must still run.
  const load = `require(${JSON.stringify(programFile('observe-node'))}).observe(require('./settings.json'))`;
  const preload = preloadOption(
    write('preload.cjs', `try { require('./${STEERING_PRELOAD}'); ${load}; } catch (error) {}\n`),
  );
  const pythonPath = join(folder, 'python');
  for (const [name, text] of Object.entries(PYTHON_FILES)) write(join('python', name), text);

  const observed: NodeJS.ProcessEnv = {
    ...env,
    NODE_OPTIONS: `${preload} ${env.NODE_OPTIONS ?? ''}`.trim(),
    PYTHONPATH: prepend(pythonPath, env.PYTHONPATH),
  };
  if (!platform.isPosix) return observed;

  const relay = (tool: string): string =>
    `case " $* " in *" test "* | *" nextest "*) exec ${quote([process.execPath, programFile('observe-tool'), settingsFile, tool])} "$@" ;; esac`;
  const shims = [
    // Scripts often set these two variables themselves, which drops what we put there.
    { group: 'node', programs: ['node'], action: restore('NODE_OPTIONS', preload, ' ') },
    {
      group: 'python',
      programs: PYTHON_STARTERS,
      action: `${restore('PYTHONPATH', pythonPath, ':')}\n${NAME_PYTEST_PLUGIN}`,
    },
    { group: 'go', programs: ['go'], action: relay('go') },
    { group: 'cargo', programs: ['cargo'], action: relay('cargo') },
    { group: 'bun', programs: ['bun'], action: `[ "$1" = test ] && ${relay('bun')}\n${stayOnPath(folder, 'bun')}` },
  ];
  for (const { group, programs, action } of shims) {
    const shimFolder = join(folder, 'shims', group);
    // A shim for a program that is not there would make it seem installed.
    for (const program of programs.filter((name) => which.sync(name, { path: env.PATH, nothrow: true }))) {
      write(join('shims', group, program), shimScript(shimFolder, program, action));
    }
    observed.PATH = prepend(shimFolder, observed.PATH);
  }
  return observed;
}

function restore(variable: string, value: string, separator: string): string {
  const restored = `${quote([value])}"\${${variable}:+${separator}$${variable}}"`;
  return `case $${variable} in *${FOLDER_PREFIX}*) ;; *) export ${variable}=${restored} ;; esac`;
}

/**
 * For a program whose scripts start it again. Each pass leaves a mark on PATH, and a few marks end the matter, since
 * the real program may be a version manager's shim that starts ours.
 */
function stayOnPath(folder: string, program: string): string {
  const [shims, mark] = [join(folder, 'shims', program), join(folder, 'passed')].map((path) => quote([path]));
  return `case $PATH in *${`${mark}*`.repeat(5)}) ;; *) real=$(command -v ${program}) && PATH=${shims}:$PATH:${mark} exec "$real" "$@" ;; esac`;
}

/** A shim takes itself off PATH. Otherwise it and a version manager's shim would start each other without end. */
function shimScript(shimFolder: string, program: string, action: string): string {
  return `#!/bin/sh
${platform.scriptStart}own=${quote([`:${shimFolder}:`])}
PATH=":$PATH:"
while [ "\${PATH#*"$own"}" != "$PATH" ]; do PATH="\${PATH%%"$own"*}:\${PATH#*"$own"}"; done
PATH=\${PATH#:}
PATH=\${PATH%:}
${action}
exec ${program} "$@"
`;
}
