// Whether a program that a command comes down to is ordinary work on the project.
import { basename, relative, resolve } from 'node:path';
import { isOfTests, kindOf } from '../files.ts';
import { textIn } from '../manifests.ts';
import { pathWithin } from '../paths.ts';
import { optionsAndRest } from './arguments.ts';
import { isProjectTool, type Leaf } from './leaves.ts';
import { onlyReads } from './read-only.ts';

/** `outward` is what publishes, deploys or uses a database. */
export type Purpose = 'ordinary' | 'outward' | 'unknown';

const JAVA_GOAL =
  /^(-(pl|am|amd|[BqUoexi]|D.*|P.*|T.*|-[a-z-]+)|(.*:)?(clean|validate|(test-)?compile\w*|test\w*|\w+Test|verify|package|check\w*|build|assemble\w*|classes|jar|lint\w*|apply|format|tree|tasks|dependencies|generate-\w+|(spotless|ktlint|detekt)\w*))$/;

/** Tools that build, check, format or generate, each with the arguments under which it does no more. */
const TOOLS: [programs: string, args: RegExp][] = [
  ['tsc tsgo vue-tsc svelte-check tsup tsdown unbuild esbuild rollup rolldown webpack swc babel postcss sass', /^/],
  ['eslint oxlint oxfmt prettier stylelint xo standard knip publint tsd typedoc graphql-codegen tailwindcss', /^/],
  ['vitest jest mocha ava tap uvu pytest mypy pyright ty ruff black isort flake8 pylint cython sphinx-build', /^/],
  ['gofmt goimports gofumpt golangci-lint staticcheck stringer mockgen protoc rustfmt rustc javac', /^/],
  ['cc gcc g++ clang clang++ clang-format shellcheck rubocop rspec phpunit openapi-typescript', /^/],
  ['biome dprint deno', /^(check|format|fmt|lint|ci|test)\b/],
  ['vite next nuxt nuxi astro ng nest parcel svelte-kit', /^(build|lint|check|typecheck|typegen|sync|test)\b/],
  ['react-scripts playwright bun dotnet mix swift mkdocs', /^(build|test|compile|format)\b/],
  ['prisma drizzle-kit buf sqlc', /^(generate|format|validate|lint)\b/],
  ['coverage', /^(run -m (pytest|unittest)|report|html|xml|json|combine|erase)\b/],
  ['go', /^(build|test|vet|generate|fmt|list|doc|version|get|work sync|mod (tidy|download|verify|why|graph|vendor))\b/],
  ['cargo', /^(\+\S+ )?(build|b|check|c|test|t|nextest|clippy|fmt|fix|doc|bench|tree|metadata|fetch|add|remove|rm)\b/],
  ['npm pnpm yarn', /^(ls|list|why|explain|view|info|outdated)\b|^run$/],
  ['uv poetry pip pip3', /^(pip )?(tree|show|list|freeze|check|build)\b/],
  ['source .', /^(\.\/)?\.?venv\/bin\/activate$/],
];

const INTERPRETER = /^(node|tsx|ts-node|bun|python[\d.]*|ruby)$/;
const TAKES_VALUE = /^(-r|--require|--import|--loader|--conditions|-W|-X)$/;
const HOUSEKEEPING = /^(rm|rimraf|del|mkdir|mkdirp|rmdir|cp|mv|ln|touch|chmod|tee|sed|find|sort)$/;
const SHELL_BUILTIN = /^(|set|export|unset|local|readonly|declare|shift|return|wait|date|uname|mktemp|:)$/;
/** These run what another file, or their arguments, tell them to. */
const RUNS_OTHERS = /^(npm|npx|pnpm|yarn|bunx?|uvx?|poetry|pip3?|turbo|nx|lerna|wireit|nps|(ba|z)?sh|poe|invoke|shx)$/;

const ORDINARY_NAME =
  /^(re)?(build|compile|bundle|test|tests|spec|cov|coverage|lint|format|fmt|fix|check|verify|validate|type|types|typecheck|tsc|gen|generate|codegen|schemas?|clean|docs?|bench)$/;
const OUTWARD_WORD =
  /^(publish|deploy|release|upload|push|ship|migrate|seed|flush|dbshell|loaddata|alembic|psql|mysql|mongosh|knex|sequelize|typeorm|vercel|netlify|wrangler|firebase|serverless|terraform|pulumi|kubectl|helm|aws|gcloud|twine|changeset|ssh|scp)$/;
const LIVE_WORD = /^(db|database|live|staging|prod|production)$/;
const TESTS_LIVE_SYSTEM = /^(test|e2e|smoke).*\b(live|staging|prod|production)\b/;
const OUTWARD_CODE =
  /\b(npm|pnpm|yarn|cargo|poetry|uv|twine|git|docker)['", [\]]+(publish|upload|push)\b|DATABASE_URL|(require\(|from |import[ (])['"]?(pg|postgres|mysql2?|mongodb|mongoose|(io)?redis|@prisma\/client|psycopg2?|pymysql|pymongo|boto3|@?aws-sdk)\b/;

export function purposeOf(leaf: Leaf, root: string): Purpose {
  const { words, folder, script } = leaf;
  const [program = '', ...args] = words;
  if (leaf.unread || pathWithin(root, folder) === undefined || leaf.lead.includes('sudo')) return 'unknown';
  if (words.concat(leaf.lead).some((word) => /^\w*(DATABASE|DB_)\w*=/.test(word))) return 'outward';
  if (TESTS_LIVE_SYSTEM.test(script ?? '')) return 'outward';
  if (isKnownTool(words)) return 'ordinary';
  const code = codeRunBy(leaf, root);
  if (code) return purposeOfCode(code, script);
  if (script !== undefined && isChore(leaf, root)) return 'ordinary';
  if (says(OUTWARD_WORD, ...words)) return 'outward';
  // Any other tool that the project has installed is taken to do what the script that runs it is named for.
  const isOwnTool = program === 'nx-executor' || isProjectTool(program, folder, root);
  const hidesMore = words.some((word) => RUNS_OTHERS.test(word.split(' ')[0] ?? '')) || says(LIVE_WORD, ...args);
  return script !== undefined && isOwnTool && !hidesMore && namesOrdinaryWork(script) ? 'ordinary' : 'unknown';
}

function isKnownTool([program = '', ...args]: string[]): boolean {
  if (/^(\.\/)?(mvnw?|gradlew?)$/.test(program)) {
    const goals = args.filter((_, at) => !/^(-pl|--projects|--tests|-x)$/.test(args[at - 1] ?? ''));
    return goals.every((goal) => JAVA_GOAL.test(goal) && goal !== '--scan');
  }
  const text = args.join(' ');
  return TOOLS.some(
    ([programs, form]) => programs.split(' ').includes(program) && (form.test(text) || text === '--version'),
  );
}

/** What a script does between its tools, as long as it changes nothing outside the project. */
function isChore(leaf: Leaf, root: string): boolean {
  const [program = '', ...args] = leaf.words;
  const isInside = (path: string): boolean =>
    !/^[~$]/.test(path) && (path.startsWith('/dev/') || pathWithin(root, resolve(leaf.folder, path)) !== undefined);
  if (!leaf.writesTo.every(isInside)) return false;
  if (SHELL_BUILTIN.test(program) || onlyReads({ ...leaf, writesTo: [] })) return true;
  return HOUSEKEEPING.test(program) && args.every(isInside);
}

interface Code {
  /** From the project's root. Empty for code on the command line, and for a module or a package. */
  file: string;
  args: string[];
  text: string;
}

/** The project's own code, or the agent's, that a command runs. */
function codeRunBy({ words, folder, input }: Leaf, root: string): Code | undefined {
  const [program = '', ...args] = words;
  const inFile = (path: string, rest: string[]): Code | undefined => {
    const file = resolve(folder, path);
    const isInside = !/^[~$]/.test(path) && pathWithin(root, file) !== undefined;
    const isPackage = file.includes('node_modules');
    return isInside && !isPackage ? { file: relative(root, file), args: rest, text: textIn(file, '') } : undefined;
  };
  if (/^(go|cargo)$/.test(program) && args[0] === 'run' && !args.join().includes('@'))
    return { file: '', args: args.filter((arg) => arg !== '--release'), text: '' };
  if (program.includes('/')) return textIn(resolve(folder, program), '') ? inFile(program, args) : undefined;
  if (!INTERPRETER.test(program) || args.some((arg) => /^--(run|env-file)\b/.test(arg))) return undefined;

  const [flags, [operand, ...rest]] = optionsAndRest(args, TAKES_VALUE);
  const isInline = flags.some((flag) => /^(-[ep]|-pe|-c|--eval|--print)$/.test(flag));
  if (flags.includes('--test') || (flags.includes('-m') && operand === 'unittest'))
    return { file: 'test', args: [], text: '' };
  if (isInline || operand === undefined || flags.includes('-'))
    return { file: '', args: [], text: `${args.join(' ')}\n${input}` };
  if (flags.includes('-m')) {
    const isTool = isKnownTool([operand, ...rest]);
    return { file: isTool ? 'test' : '', args: isTool ? [] : [operand, ...rest], text: '' };
  }
  return program === 'bun' ? undefined : inFile(operand, rest);
}

/**
 * An agent may run code, as it may run the tests that it writes. But what the project keeps as a script must say by
 * its name that it is ordinary work.
 */
function purposeOfCode({ file, args, text }: Code, script: string | undefined): Purpose {
  if (isOfTests(kindOf(file.replaceAll('\\', '/')))) return 'ordinary';
  const name = basename(file);
  if (says(OUTWARD_WORD, name, ...args) || OUTWARD_CODE.test(text)) return 'outward';
  if (args.includes('install')) return 'unknown';
  const isKept = script !== undefined || /(^|[\\/])(scripts?|ops|infra)[\\/]/.test(file);
  return !isKept || [script ?? '', name].some(namesOrdinaryWork) ? 'ordinary' : 'unknown';
}

function namesOrdinaryWork(name: string): boolean {
  const isLive = says(LIVE_WORD, name) && !/^build\W+prod/.test(name);
  return says(ORDINARY_NAME, name) && !says(OUTWARD_WORD, name) && !isLive;
}

function says(word: RegExp, ...texts: string[]): boolean {
  const parts = texts.flatMap((text) => text.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/));
  return parts.some((part) => word.test(part.toLowerCase()));
}
