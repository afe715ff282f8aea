// The secrets that this project has: in the environment, and in the env files that git does not track.
import { existsSync } from 'node:fs';
import { parse } from 'dotenv';
import { unique } from '../../support/collections.ts';
import { textIfAny } from '../../support/read-text.ts';
import { recordAt } from '../copy/record.ts';
import { untrackedEnvFiles } from './env-files.ts';
import { isLocalHost, isPlaceholder, isWords } from './words.ts';

export interface SecretValue {
  value: string;
  /** Its variable. */
  name: string;
  /** It may as well be a setting or a placeholder. */
  doubtful: boolean;
}

const SECRET_NAME = /TOKEN$|SECRET|PASSW(OR)?D|PASSPHRASE|(^|_)((API)?KEY|PAT|PASS|AUTH|CREDENTIALS?)$/i;
/** These say who and what is being built. They may look random, and a run's text is full of them. */
const PUBLIC_NAME =
  /(^|_)(SHA\d*|COMMIT|REF|BRANCH|VERSION|REPOSITORY|OWNER|ACTOR|(USER|HOST|LOG)?NAME|USER|EMAIL|MODEL|TASK|TITLE|MESSAGE)$/i;
/** Frameworks build these into the page that every visitor gets. */
const FOR_BROWSERS = /(^|_)(PUBLIC|PUBLISHABLE)_/i;
const PASSWORD_WITHIN = /(?<=:\/\/[^\s:/@]*:)[^\s/]+(?=@)|(?<=(?:password|pwd|token|secret|key)=)[^\s;&]+/gi;
const ANY_SIGN = /[^\p{L}\p{N}]+/u;
/** Ordinary text would match a shorter value by chance. */
const SHORTEST = 12;
const SHORTEST_PASSWORD = 8;

/** `inPlaceOf` has, by its real path, a text to read in place of a file. */
export async function secretValues(
  folders: readonly string[],
  env: NodeJS.ProcessEnv,
  inPlaceOf: ReadonlyMap<string, string> = new Map(),
): Promise<SecretValue[]> {
  // A run's worktree has only the env files that were carried over, and its agents can read the others.
  const roots = unique(folders.flatMap((folder) => [folder, ...(recordAt(folder)?.originals ?? [])]));
  const files = unique([...(await Promise.all(roots.map(untrackedEnvFiles))).flat(), ...inPlaceOf.keys()]);
  const sets = [env, ...files.map((file) => parse(inPlaceOf.get(file) ?? textIfAny(file)))];
  const variables = sets.flatMap((set) => Object.entries(set));
  return variables.flatMap(([name, value = '']) => secretsIn(name, value.trim()));
}

/** A part can turn up alone: the password of a URL, or one line of a key. */
function secretsIn(name: string, value: string): SecretValue[] {
  const passwords: string[] = value.match(PASSWORD_WITHIN) ?? [];
  const isSecret = (text: string): boolean => {
    if (isPath(text)) return false;
    if (SECRET_NAME.test(name)) return isPassword(text);
    return !PUBLIC_NAME.test(name) && text.length >= SHORTEST && !isWords(text);
  };
  const lines = value.split(/\n|\\n/).map((line) => line.trim());
  const whole = isSecret(value) || (passwords.length > 0 && !PUBLIC_NAME.test(name)) ? [value] : [];
  // The line that opens a key is the same for all keys.
  const parts = lines.filter((line) => isSecret(line) && !line.startsWith('-----'));
  const found = new Set([...whole, ...parts, ...passwords.filter(isPassword)]);
  return [...found].map((text) => ({
    value: text,
    name,
    doubtful: passwords.includes(text) ? isPlaceholder(text) : isDoubtful(name, text),
  }));
}

function isDoubtful(name: string, text: string): boolean {
  const passwords = text.match(PASSWORD_WITHIN);
  if (passwords) {
    const isLocal = text.includes('@') && isLocalHost(text.slice(text.lastIndexOf('@') + 1));
    return passwords.every((password) => isPlaceholder(password) || (isLocal && isWords(password)));
  }
  if (isPlaceholder(text) || (FOR_BROWSERS.test(name) && !SECRET_NAME.test(name))) return true;
  const isPhraseOrLink = text.includes('://') || (/\s/.test(text) && !SECRET_NAME.test(name));
  return isPhraseOrLink && isWords(text, ANY_SIGN);
}

/** Where the password is "postgres", that word is not to be masked everywhere. */
function isPassword(text: string): boolean {
  return text.length >= (/^[a-z_.-]+$/i.test(text) ? SHORTEST : SHORTEST_PASSWORD);
}

/** A key in base64 may begin with a slash too, but not with a folder that exists. */
function isPath(text: string): boolean {
  return existsSync(/^(\/|[a-z]:[\\/])[^\\/:;]+/i.exec(text)?.[0] ?? '');
}
