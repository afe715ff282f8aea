// The secrets that this project has: in the environment, and in the env files that git does not track.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { textIfAny } from '../../support/read-text.ts';
import { gitIn, unlessGitFails } from '../git/command.ts';
import { DEPENDENCIES_AND_CACHES } from '../git/left-out.ts';
import { splitRecords } from '../git/paths.ts';
import { isEnvFile } from './paths.ts';

const SECRET_NAME = /TOKEN$|SECRET|PASSW(OR)?D|PASSPHRASE|(^|_)((API)?KEY|PAT|PASS|AUTH|CREDENTIALS?)$/i;
/** These say who and what is being built. They may look random, and a run's text is full of them. */
const PUBLIC_NAME =
  /(^|_)(SHA|COMMIT|REF|BRANCH|VERSION|REPOSITORY|OWNER|ACTOR|(USER|HOST|LOG)?NAME|USER|EMAIL|MODEL|TASK|TITLE|MESSAGE)$/i;
const PASSWORD_WITHIN = /(?<=:\/\/[^\s:/@]*:)[^\s/]+(?=@)|(?<=(?:password|pwd|token|secret|key)=)[^\s;&]+/gi;
const BETWEEN_WORDS = /[\s.,:;/\\@=+*~()_-]+/;
/** "production", "256color", "JavaScript", "UTF8". */
const WORD = /^(?=.{0,24}$)\d*(\p{Lu}?\p{Ll}+|\p{Lu}+){0,3}\d*$/u;
/** Ordinary text would match a shorter value by chance. */
const SHORTEST = 12;
const SHORTEST_PASSWORD = 8;

/** Each secret value, with the name of its variable. */
export async function secretValues(root: string, env: NodeJS.ProcessEnv): Promise<Map<string, string>> {
  const files = (await untrackedFiles(root)).filter(isEnvFile).map((path) => parse(textIfAny(join(root, path))));
  const variables = [env, ...files].flatMap((set) => Object.entries(set));
  return new Map(variables.flatMap(([name, value = '']) => secretsIn(name, value.trim()).map((one) => [one, name])));
}

/** Of ignored files, only those that may be env files. An ignored folder is not entered, since it may be huge. */
async function untrackedFiles(root: string): Promise<string[]> {
  const rules = ['!*.env', '!.env*', '.env*/', ...DEPENDENCIES_AND_CACHES].map((rule) => `--exclude=${rule}`);
  const listing = ['ls-files', '-z', '--others', '--exclude-standard', ...rules, ':/'];
  const listed = await unlessGitFails(gitIn({ cwd: root })(listing));
  return listed === null ? readdirSync(root) : splitRecords(listed);
}

/** A part can turn up alone: the password of a URL, or one line of a key. */
function secretsIn(name: string, value: string): string[] {
  const passwords = value.match(PASSWORD_WITHIN) ?? [];
  const isSecret = (text: string): boolean => {
    if (isPath(text)) return false;
    if (SECRET_NAME.test(name)) return isPassword(text);
    return !PUBLIC_NAME.test(name) && text.length >= SHORTEST && !isWords(text);
  };
  const lines = value.split('\n').map((line) => line.trim());
  const whole = isSecret(value) || (passwords.length > 0 && !PUBLIC_NAME.test(name)) ? [value] : [];
  return [...whole, ...lines.filter(isSecret), ...passwords.filter(isPassword)];
}

/** Where the password is "postgres", that word is not to be masked everywhere. */
function isPassword(text: string): boolean {
  return text.length >= (/^[a-z_.-]+$/i.test(text) ? SHORTEST : SHORTEST_PASSWORD);
}

function isWords(text: string): boolean {
  return text.split(BETWEEN_WORDS).every((word) => WORD.test(word));
}

/** A key in base64 may begin with a slash too, but not with a folder that exists. */
function isPath(text: string): boolean {
  return existsSync(/^(\/|[a-z]:[\\/])[^\\/:;]+/i.exec(text)?.[0] ?? '');
}
