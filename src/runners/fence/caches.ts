// What ordinary work writes outside a project, and can make again.
import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { hasAny } from '../../project/manifests.ts';
import { succeeds } from '../../support/errors.ts';

const IN_HOME = `.cache .local/state Library/Caches Library/Developer/Xcode/DerivedData .ccache .swiftpm
  .npm .node-gyp .yarn/berry .bun/install .deno .nx .volta/tmp .local/share/pnpm Library/pnpm
  .local/share/uv .local/share/virtualenv .local/share/virtualenvs .local/share/hatch go/pkg .cargo .rustup
  .m2/repository .m2/wrapper .gradle .kotlin .konan .local/share/kotlin .android .ivy2 .sbt
  .dotnet .nuget .local/share/NuGet .gem .bundle .composer .hex .mix .pub-cache .dart-tool .stack .cabal`.split(/\s+/);

/** A folder can be opened only if it is there, so a project with one of these files is given its tool's. */
const MADE_FOR = {
  '.': '.cache',
  'package.json': '.npm',
  'Cargo.toml': '.cargo',
  'pom.xml': '.m2/repository',
  gradlew: '.gradle',
};

const NAMES_A_CACHE =
  /CACHE(_?(DIR|DIRECTORY|HOME|FOLDER|PATH))?$|^(CARGO|RUSTUP|GRADLE_USER|PNPM|XDG_STATE)_HOME$|^(CARGO_TARGET_DIR|XDG_RUNTIME_DIR|VIRTUAL_ENV|UV_PROJECT_ENVIRONMENT|NUGET_PACKAGES|\w*TMPDIR)$/i;

const ANSWER_MS = 10_000;

export interface Caches {
  folders: string[];
  /** For each command inside the fence. */
  variables: Record<string, string>;
}

/** `tops` are the project's folder and its repository's. */
export async function cachesOf(tops: string[], home: string, env: NodeJS.ProcessEnv): Promise<Caches> {
  const topWith = (file: string): string | undefined => tops.find((top) => hasAny(top, file));
  const [go, [pnpm]] = await Promise.all([
    foldersNamedBy('go env GOCACHE GOMODCACHE GOPATH', topWith('go.mod') ?? topWith('go.work'), env),
    foldersNamedBy('pnpm store path', topWith('pnpm-lock.yaml'), env),
  ]);
  const store = pnpm && dirname(pnpm);
  const needed = [
    ...Object.entries(MADE_FOR).flatMap(([file, folder]) => (topWith(file) ? join(home, folder) : [])),
    // The rest of GOPATH may hold the user's code.
    ...go.map((folder, at) => (at === 2 ? join(folder, 'pkg') : folder)),
    ...(store ? [store] : []),
  ];
  for (const folder of needed) succeeds(() => mkdirSync(folder, { recursive: true }));
  const named = Object.entries(env).flatMap(([name, value = '']) => (NAMES_A_CACHE.test(name) ? value : []));
  return {
    folders: [...IN_HOME.map((folder) => join(home, folder)), ...needed, ...named.filter(isAbsolute)],
    // No hard link crosses the fence, so pnpm would take its store for another disk's, and start a new one.
    variables: store ? { npm_config_store_dir: store, pnpm_config_store_dir: store } : {},
  };
}

/** A tool's own config may put its cache anywhere. */
async function foldersNamedBy(line: string, cwd: string | undefined, env: NodeJS.ProcessEnv): Promise<string[]> {
  if (cwd === undefined) return [];
  const [program = '', ...args] = line.split(' ');
  const answer = await promisify(execFile)(program, args, { cwd, env, timeout: ANSWER_MS }).catch(() => undefined);
  return answer?.stdout.split('\n').filter(isAbsolute) ?? [];
}
