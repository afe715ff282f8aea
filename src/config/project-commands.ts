import { join } from 'node:path';
import { UserError } from '../support/errors.ts';
import { readText } from '../support/read-text.ts';
import { isFile, namesIn } from './paths.ts';

interface Project {
  has(...names: string[]): boolean;
  /** Empty where the file is missing or unreadable: `init` should not fail over another tool's file. */
  text(name: string): string;
}

/** The project's own install, build and format commands, as prefixes for `settings.allow`. */
export function projectCommands(root: string): string[] {
  const names = namesIn(root).filter((name) => isFile(join(root, name)));
  const project: Project = {
    has: (...wanted) => wanted.some((name) => names.includes(name)),
    text(name) {
      try {
        return names.includes(name) ? readText(join(root, name), { what: name, limitBytes: 1024 * 1024 }) : '';
      } catch (error) {
        if (error instanceof UserError) return '';
        throw error;
      }
    },
  };
  return [node, python, byManifest, taskRunners].flatMap((find) => find(project));
}

function node(project: Project): string[] {
  if (!project.has('package.json')) return [];
  const { packageManager, scripts } = parseManifest(project.text('package.json'));
  const lockFiles = { pnpm: ['pnpm-lock.yaml'], yarn: ['yarn.lock'], bun: ['bun.lock', 'bun.lockb'] };
  const manager =
    /^(npm|pnpm|yarn|bun)@/.exec(String(packageManager))?.[1] ??
    Object.entries(lockFiles).find(([, files]) => project.has(...files))?.[0] ??
    'npm';
  const defined = ['build', 'format', 'fmt', 'lint:fix'].filter((script) => Object.hasOwn(scripts ?? {}, script));
  const install = manager === 'npm' ? ['npm install', 'npm ci'] : [`${manager} install`, `${manager} add`];
  return [...install, ...defined.map((script) => `${manager} run ${script}`)];
}

function parseManifest(text: string): { packageManager?: unknown; scripts?: object } {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

function python(project: Project): string[] {
  if (!project.has('pyproject.toml', 'requirements.txt', 'setup.py', 'Pipfile')) return [];
  const manifests = ['pyproject.toml', 'requirements.txt', 'requirements-dev.txt', 'Pipfile'];
  const text = manifests.map((name) => project.text(name)).join('\n');
  const formatters = [
    ...(/\bruff\b/.test(text) || project.has('ruff.toml', '.ruff.toml') ? ['ruff format'] : []),
    ...['black', 'isort'].filter((tool) => new RegExp(`^["'\\s]*${tool}\\b|\\[tool\\.${tool}\\]`, 'm').test(text)),
  ];
  const through = (manager: string): string[] => formatters.map((formatter) => `${manager} run ${formatter}`);
  if (project.has('uv.lock') || text.includes('[tool.uv')) return ['uv sync', 'uv add', ...through('uv')];
  if (project.has('poetry.lock') || text.includes('[tool.poetry')) {
    return ['poetry install', 'poetry add', ...through('poetry')];
  }
  if (project.has('Pipfile')) return ['pipenv install', ...through('pipenv')];
  return [project.has('requirements.txt') ? 'pip install -r requirements.txt' : 'pip install -e .', ...formatters];
}

const COMMANDS_BY_MANIFEST = {
  'go.mod': ['go mod tidy', 'go get', 'go build', 'go fmt', 'gofmt'],
  'Cargo.toml': ['cargo add', 'cargo build', 'cargo check', 'cargo fmt'],
  Gemfile: ['bundle install'],
  'composer.json': ['composer install'],
  'pom.xml': ['mvn compile'],
  gradlew: ['./gradlew assemble'],
  'mix.exs': ['mix deps.get', 'mix compile', 'mix format'],
  'deno.json': ['deno install', 'deno fmt'],
};

function byManifest(project: Project): string[] {
  return Object.entries(COMMANDS_BY_MANIFEST).flatMap(([file, commands]) => (project.has(file) ? commands : []));
}

function taskRunners(project: Project): string[] {
  const files = { make: ['GNUmakefile', 'makefile', 'Makefile'], just: ['justfile', 'Justfile'] };
  // `make install` by custom installs into the system, not into the project.
  const targets = ['deps', 'build', 'format', 'fmt'];
  return Object.entries(files).flatMap(([runner, names]) => {
    const text = names.map((name) => project.text(name)).join('\n');
    const defined = targets.filter((target) => new RegExp(`^${target} *:(?!=)`, 'm').test(text));
    return defined.map((target) => `${runner} ${target}`);
  });
}
