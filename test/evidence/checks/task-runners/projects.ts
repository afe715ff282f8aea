import type { Files } from '../../../support/project.ts';

// Each project has the parts `a` and `b`, where `b` depends on `a`. The test of `a` fails once the file `a/../../red`
// exists. Git ignores that file and no task names it as an input, so a cache would go on saying that all is well.

const json = (value: unknown): string => JSON.stringify(value);

export interface Workspace {
  /** As `pnpm@12.0.0`. */
  manager: string;
  script: string;
  /** Makes `b` need the build of `a`. */
  builds?: boolean;
  more?: Files;
}

export function javascriptWorkspace({ manager, script, builds, more }: Workspace): Files {
  const member = (name: string, more = {}): string =>
    json({ name, version: '1.0.0', scripts: { test: 'node --test' }, ...more });
  const test = (body: string): string => `require('node:test')('works', () => {\n${body}\n});\n`;
  const build = `const fs = require('fs');
fs.mkdirSync('dist', { recursive: true });
fs.copyFileSync('source.js', 'dist/index.js');
console.log('BUILT', Math.random());`;
  return {
    '.gitignore': 'node_modules\ndist\nred\n.turbo\n.nx\n.yarn\n.pnp.*\n',
    'package.json': json({
      name: 'root',
      private: true,
      packageManager: manager,
      workspaces: ['packages/*'],
      scripts: script ? { test: script } : {},
    }),
    ...(manager.startsWith('pnpm') && { 'pnpm-workspace.yaml': 'packages: [packages/*]\npmOnFail: ignore\n' }),
    'packages/a/package.json': member('a', {
      main: builds ? 'dist/index.js' : 'source.js',
      scripts: { build: 'node build.js', test: 'node --test' },
    }),
    'packages/a/build.js': build,
    'packages/a/source.js': 'exports.two = 2;\n',
    ...(!builds && { 'packages/a/dist/index.js': 'exports.two = 2;\n' }),
    'packages/a/a.test.js': test(`if (require('fs').existsSync('../../red')) throw new Error('red');`),
    'packages/b/package.json': member('b', {
      dependencies: { a: /^(npm|yarn@1)/.test(manager) ? '*' : 'workspace:*' },
    }),
    'packages/b/b.test.js': test(`if (require('a').two !== 2) throw new Error('not two');`),
    ...more,
  };
}

// Go's cache notices a file that a test reads by way of `os`.
const goTest = (name: string, body: string): string => `package ${name}
import ("syscall"; "testing")
func TestWorks(t *testing.T) { _ = syscall.Access; ${body} }
`;

export const GO_WORK: Files = {
  '.gitignore': 'red\n',
  'go.work': 'go 1.18\n\nuse (\n\t./mods/a // first\n\t./mods/b\n)\n',
  'mods/a/go.mod': 'module example.invalid/a\n\ngo 1.18\n',
  'mods/a/a.go': 'package a\nfunc Two() int {\n\treturn 2\n}\n',
  'mods/a/a_test.go': goTest('a', 'if syscall.Access("../../red", 0) == nil { t.Fail() }'),
  'mods/b/go.mod': 'module example.invalid/b\n\ngo 1.18\n',
  'mods/b/b.go': 'package b\nimport "example.invalid/a"\nvar Two = a.Two()\n',
  'mods/b/b_test.go': goTest('b', 'if Two != 2 { t.Fail() }'),
};

const crate = (name: string): string => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;

export const CARGO_WORKSPACE: Files = {
  '.gitignore': 'red\ntarget\n',
  'Cargo.toml': '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n',
  'crates/a/Cargo.toml': crate('a'),
  'crates/a/src/lib.rs':
    'pub const TWO: u8 = 2;\n#[test] fn works() { assert!(!std::path::Path::new("../../red").exists()) }\n',
  'crates/b/Cargo.toml': `${crate('b')}[dependencies]\na = { path = "../a" }\n`,
  'crates/b/src/lib.rs': '#[test] fn works() { assert_eq!(a::TWO, 2) }\n',
};

const PYTHON_TESTS: Files = {
  '.gitignore': 'red\n.venv\n__pycache__\n.pytest_cache\n',
  'packages/a/test_a.py': 'import os\ndef test_works():\n    assert not os.path.exists("red")\n',
  'packages/b/test_b.py': 'def test_works():\n    pass\n',
};
const pyproject = (name: string, more = ''): string =>
  `[project]\nname = "${name}"\nversion = "1.0"\nrequires-python = ">=3.9"\n${more}`;

// Neither can fetch pytest, so both use the one on PATH.
export const UV_WORKSPACE: Files = {
  ...PYTHON_TESTS,
  'pyproject.toml': pyproject('root', '[tool.uv.workspace]\nmembers = ["packages/*"]\n[tool.pytest.ini_options]\n'),
  'packages/a/pyproject.toml': pyproject('a'),
  'packages/b/pyproject.toml': pyproject('b'),
};

export const POETRY_PROJECT: Files = {
  ...PYTHON_TESTS,
  'pyproject.toml': '[tool.poetry]\npackage-mode = false\n[tool.pytest.ini_options]\n',
};

const JAVA: Files = {
  '.gitignore': 'red\ntarget\nbuild\n.gradle\n',
  'mods/a/src/main/java/A.java': 'public class A { public static int two() { return 2; } }',
  'mods/a/src/test/java/ATest.java': `public class ATest {
    @org.junit.Test public void works() { org.junit.Assert.assertFalse(new java.io.File("../../red").exists()); }
  }`,
  'mods/b/src/test/java/BTest.java': `public class BTest {
    @org.junit.Test public void works() { org.junit.Assert.assertEquals(2, A.two()); }
  }`,
};

/** Debian's packages fill it, so that nothing is fetched. */
export const MAVEN_REPOSITORY = '/usr/share/maven-repo';

/** `plugins` has the version of each plugin that the repository holds. */
export function mavenProject(plugins: Record<string, string>): Files {
  const named = (group: string, name: string, version: string): string =>
    `<groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version>`;
  const pom = (body: string): string => `<project><modelVersion>4.0.0</modelVersion>${body}</project>`;
  const module = (name: string, more = ''): string =>
    pom(`<parent>${named('shop', 'root', '1')}<relativePath>../..</relativePath></parent>
      <artifactId>${name}</artifactId>${more}`);
  const pinned = Object.entries(plugins).map(
    ([name, version]) => `<plugin>${named('org.apache.maven.plugins', name, version)}</plugin>`,
  );
  return {
    ...JAVA,
    'pom.xml': pom(`${named('shop', 'root', '1')}<packaging>pom</packaging>
      <modules><module>mods/a</module><module>mods/b</module></modules>
      <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
      <dependencies><dependency>${named('junit', 'junit', '4.x')}<scope>test</scope></dependency></dependencies>
      <build><plugins>${pinned.join('')}</plugins></build>`),
    'mods/a/pom.xml': module('a'),
    'mods/b/pom.xml': module('b', `<dependencies><dependency>${named('shop', 'a', '1')}</dependency></dependencies>`),
    '.mvn/settings.xml': `<settings><mirrors><mirror>
      <id>debian</id><mirrorOf>*</mirrorOf><url>file://${MAVEN_REPOSITORY}</url>
    </mirror></mirrors></settings>`,
  };
}

export const GRADLE_PROJECT: Files = {
  ...JAVA,
  'gradle.properties': 'org.gradle.caching=true\norg.gradle.daemon=false\n',
  'settings.gradle': "include 'mods:a', 'mods:b'\n",
  'build.gradle': `configure([project(':mods:a'), project(':mods:b')]) {
    apply plugin: 'java'
    repositories { maven { url = 'file://${MAVEN_REPOSITORY}' } }
    dependencies { testImplementation 'junit:junit:4.x' }
  }`,
  // A task of another name, as Android has, which `cleanTest` does not reach.
  'mods/b/build.gradle': `dependencies { implementation project(':mods:a') }
    def debug = tasks.register('testDebugUnitTest', Test) {
      testClassesDirs = sourceSets.test.output.classesDirs
      classpath = sourceSets.test.runtimeClasspath
    }
    test { dependsOn debug; enabled = false }`,
};
