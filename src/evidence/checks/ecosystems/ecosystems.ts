import { posix } from 'node:path';
import { quote } from 'shell-quote';
import { platform } from '../../../processes/platforms/current.ts';
import { hasAny, isOnPath, textIn } from '../../../project/manifests.ts';
import { namesIn } from '../../../project/paths.ts';
import { GRADLE_REPORTS, MAVEN_REPORTS } from '../task-runners/jvm.ts';
import { bareRunner, javascriptChecks } from './javascript.ts';
import { pythonChecks } from './python.ts';

/** A check as an ecosystem finds it, before it has a name. */
export interface Found {
  kind: 'test' | 'lint' | 'types';
  run: string;
  junit?: string;
}

export interface Ecosystem {
  name: string;
  detect(folder: string, root: string): Found[];
  /** A test command for the root, where neither it nor any part has one. */
  lastResort?(root: string): string | undefined;
}

export const ECOSYSTEMS: Ecosystem[] = [
  { name: 'js', detect: javascriptChecks, lastResort: bareRunner },
  { name: 'python', detect: pythonChecks },
  { name: 'go', detect: goChecks },
  { name: 'rust', detect: rustChecks },
  { name: 'jvm', detect: jvmChecks },
  { name: 'ruby', detect: rubyChecks },
  { name: 'php', detect: phpChecks },
  { name: 'dotnet', detect: dotnetChecks },
];

function goChecks(folder: string): Found[] {
  const packages = hasAny(folder, 'go.work') ? workspacePackages(textIn(folder, 'go.work')) : ['./...'];
  if (!hasAny(folder, 'go.mod', 'go.work') || packages.length === 0) return [];
  const test: Found = { kind: 'test', run: `go test ${quote(packages)}` };
  const lints = hasAny(folder, '.golangci.yml', '.golangci.yaml') && isOnPath('golangci-lint');
  const scope = hasAny(folder, 'go.work') ? ` ${quote(packages)}` : '';
  return lints ? [test, { kind: 'lint', run: `golangci-lint run --fix=false${scope}` }] : [test];
}

/** `./...` ends at the edge of a module, so each module of a go.work is named. One outside the project is not its own. */
function workspacePackages(goWork: string): string[] {
  const uses = goWork.replace(/\/\/.*/g, '').matchAll(/^\s*use\s*(?:\(([^)]*)\)|(.+))/gm);
  return [...uses]
    .flatMap(([, block, single]) => (block ?? single ?? '').split('\n'))
    .map((line) => line.trim().replace(/^["`]|["`]$/g, ''))
    .filter((path) => path !== '' && !/^(\.\.|\/|\w:)/.test(path))
    .map((path) => `./${posix.join(path, '...')}`);
}

function rustChecks(folder: string): Found[] {
  if (!hasAny(folder, 'Cargo.toml')) return [];
  const scope = /^\s*\[workspace[\].]/m.test(textIn(folder, 'Cargo.toml')) ? ' --workspace' : '';
  // Tests that are written for nextest may count on a process each.
  const runner = hasAny(folder, '.config/nextest.toml') && isOnPath('cargo-nextest') ? 'nextest run' : 'test';
  // Without the flag, one red test hides every later target.
  return [{ kind: 'test', run: `cargo ${runner}${scope} --no-fail-fast` }];
}

function jvmChecks(folder: string): Found[] {
  if (hasAny(folder, 'pom.xml')) {
    const maven = hasAny(folder, 'mvnw') ? './mvnw' : 'mvn';
    return [{ kind: 'test', run: `${maven} test -B --fail-at-end`, junit: MAVEN_REPORTS }];
  }
  if (!hasAny(folder, 'build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts')) return [];
  const gradle = hasAny(folder, 'gradlew') ? './gradlew' : 'gradle';
  return [{ kind: 'test', run: `${gradle} test --continue`, junit: GRADLE_REPORTS }];
}

function rubyChecks(folder: string): Found[] {
  if (!hasAny(folder, 'Gemfile')) return [];
  if (hasAny(folder, '.rspec', 'spec')) return [{ kind: 'test', run: 'bundle exec rspec' }];
  if (!hasAny(folder, 'test')) return [];
  const rails = platform.isPosix ? 'bin/rails' : 'ruby bin/rails';
  return [{ kind: 'test', run: hasAny(folder, 'bin/rails') ? `${rails} test` : 'bundle exec rake test' }];
}

function phpChecks(folder: string): Found[] {
  if (!hasAny(folder, 'phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml')) return [];
  return [{ kind: 'test', run: hasAny(folder, 'tests/Pest.php') ? 'vendor/bin/pest' : 'vendor/bin/phpunit' }];
}

function dotnetChecks(folder: string): Found[] {
  const hasTests = namesIn(folder).some((name) => /(\.slnx?|Tests?\.[cf]sproj)$/.test(name));
  return hasTests ? [{ kind: 'test', run: 'dotnet test' }] : [];
}
