/** Where a tool that a check may run takes its settings from. */
export interface Tool {
  /** In the words of a command. */
  command: RegExp;
  /** The names of its own config files. */
  files: RegExp;
  /** Its part of a file that tools share, as keys joined by dots. */
  section?: RegExp;
  runsTests?: true;
  /** A comment that turns it off for a whole file. */
  silencer?: RegExp;
}

export const SHARED_FILES = /^(package\.json|pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml)$/;

export const TOOLS: Tool[] = [
  {
    command: /\b(eslint|next lint)\b/,
    files: /^(eslint\.config\.\w+|\.eslintrc.*|\.eslintignore)$/,
    section: /^eslint(Config|Ignore)/,
    silencer: /^\/\* *eslint-disable *\*\//m,
  },
  { command: /\boxlint\b/, files: /^\.oxlintrc\.json$/, silencer: /^\/\* *(es|ox)lint-disable *\*\//m },
  { command: /\bbiome\b/, files: /^biome\.jsonc?$/, silencer: /^\/\/ *biome-ignore-all lint:/m },
  { command: /\bprettier\b/, files: /^\.prettierignore$/ },
  { command: /\b(tsc|tsgo)\b/, files: /^tsconfig.*\.json$/, silencer: /^\/\/ *@ts-nocheck/m },
  { command: /\bruff\b/, files: /^\.?ruff\.toml$/, section: /^tool\.ruff/, silencer: /^# *ruff: *noqa *$/m },
  { command: /\bflake8\b/, files: /^\.flake8$/, section: /^flake8/, silencer: /^# *flake8: *noqa *$/m },
  { command: /\bpylint\b/, files: /^\.pylintrc$/, section: /^tool\.pylint/, silencer: /^# *pylint: *skip-file/m },
  { command: /\bmypy\b/, files: /^\.?mypy\.ini$/, section: /^(tool\.)?mypy/, silencer: /^# *mypy: *ignore-errors/m },
  { command: /\bpyright\b/, files: /^pyrightconfig\.json$/, section: /^tool\.pyright/ },
  { command: /\bgolangci-lint\b/, files: /^\.golangci\.\w+$/ },
  {
    command: /\bclippy\b/,
    files: /^\.?clippy\.toml$/,
    section: /^(workspace\.)?lints/,
    silencer: /^#!\[allow\((warnings|clippy::all)\)\]/m,
  },
  { command: /\bjest\b/, files: /^jest\.config\.\w+$/, section: /^jest/, runsTests: true },
  { command: /\bvitest\b/, files: /^vite(st)?\.(config|workspace)\.\w+$/, runsTests: true },
  { command: /\bmocha\b/, files: /^\.mocharc.*$/, section: /^mocha/, runsTests: true },
  { command: /\b(c8|nyc)\b/, files: /^\.(c8|nyc)rc.*$/, section: /^(c8|nyc)/, runsTests: true },
  {
    command: /\bpytest\b/,
    files: /^(\.?pytest\.(ini|toml)|\.coveragerc)$/,
    section: /^(tool\.)?(pytest|coverage)/,
    runsTests: true,
  },
  {
    command: /\bcargo test\b/,
    files: /^nextest\.toml$/,
    section: /^(lib|test|package\.autotests|workspace\.(default-)?members)/,
    runsTests: true,
  },
];
