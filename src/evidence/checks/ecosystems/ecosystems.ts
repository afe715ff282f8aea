import which from 'which';
import { namesIn } from '../../../config/paths.ts';
import { hasAny, textOf } from '../project-files.ts';
import type { Found } from './found.ts';
import { javascriptChecks } from './javascript.ts';
import { pythonChecks } from './python.ts';

export interface Ecosystem {
  name: string;
  detect(folder: string, root: string): Found[];
}

export const ECOSYSTEMS: Ecosystem[] = [
  { name: 'js', detect: javascriptChecks },
  { name: 'python', detect: pythonChecks },
  { name: 'go', detect: goChecks },
  { name: 'rust', detect: rustChecks },
  { name: 'jvm', detect: jvmChecks },
  { name: 'ruby', detect: rubyChecks },
  { name: 'php', detect: phpChecks },
  { name: 'dotnet', detect: dotnetChecks },
];

function goChecks(folder: string): Found[] {
  if (!hasAny(folder, 'go.mod')) return [];
  const lints = hasAny(folder, '.golangci.yml', '.golangci.yaml') && which.sync('golangci-lint', { nothrow: true });
  const test: Found = { kind: 'test', run: 'go test ./...' };
  return lints ? [test, { kind: 'lint', run: 'golangci-lint run --fix=false' }] : [test];
}

function rustChecks(folder: string): Found[] {
  if (!hasAny(folder, 'Cargo.toml')) return [];
  const scope = /^\[workspace\]/m.test(textOf(folder, 'Cargo.toml')) ? ' --workspace' : '';
  // Without the flag, one red test hides every later target.
  return [{ kind: 'test', run: `cargo test${scope} --no-fail-fast` }];
}

function jvmChecks(folder: string): Found[] {
  if (hasAny(folder, 'pom.xml')) {
    const maven = hasAny(folder, 'mvnw') ? './mvnw' : 'mvn';
    return [{ kind: 'test', run: `${maven} test -B --fail-at-end`, junit: '**/target/surefire-reports/TEST-*.xml' }];
  }
  if (!hasAny(folder, 'build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts')) return [];
  const gradle = hasAny(folder, 'gradlew') ? './gradlew' : 'gradle';
  // A task that is up to date writes no report, so the old results are cleaned first.
  return [{ kind: 'test', run: `${gradle} cleanTest test --continue`, junit: '**/build/test-results/**/TEST-*.xml' }];
}

function rubyChecks(folder: string): Found[] {
  if (!hasAny(folder, 'Gemfile')) return [];
  if (hasAny(folder, '.rspec', 'spec')) return [{ kind: 'test', run: 'bundle exec rspec' }];
  if (!hasAny(folder, 'test')) return [];
  return [{ kind: 'test', run: hasAny(folder, 'bin/rails') ? 'bin/rails test' : 'bundle exec rake test' }];
}

function phpChecks(folder: string): Found[] {
  if (!hasAny(folder, 'phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml')) return [];
  return [{ kind: 'test', run: hasAny(folder, 'tests/Pest.php') ? 'vendor/bin/pest' : 'vendor/bin/phpunit' }];
}

function dotnetChecks(folder: string): Found[] {
  const hasTests = namesIn(folder).some((name) => /(\.slnx?|Tests?\.[cf]sproj)$/.test(name));
  return hasTests ? [{ kind: 'test', run: 'dotnet test' }] : [];
}
