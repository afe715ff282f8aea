// Secrets that are known by their shape: secretlint's recommended rules, and the kinds that those lack.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import type { SecretPlace } from './detector.ts';
import { isLocalHost, isPlaceholder, isWords } from './words.ts';

type Match = Omit<SecretPlace, 'certainty'>;

const OTHER_SHAPES = {
  'aws-key-id': /\bAKIA[0-9A-Z]{16}/g,
  'api-key': /\b(sk-[\w-]{24,}|[sr]k_live_\w{16,}|AIza[\w-]{35})/g,
  // secretlint takes these only at the length that they have today.
  token: /\b(gh[pousr]_\w{30,}|github_pat_\w{30,}|npm_[a-zA-Z\d]{30,}|xox[abprs]-[\w-]{10,})/g,
  // What GitHub's checkout leaves in git's config: "x-access-token:" and the token, in base64.
  'checkout-token': /\beC1hY2Nlc3MtdG9rZW46[\w+/]{20,}=*/g,
  jwt: /\beyJ[\w-]{10,1000}\.eyJ[\w-]{10,}\.[\w-]{10,}/g,
  'url-password': /(?<=:\/\/[^\s:/@]{0,64}:)(?!password@|postgres@)[^\s@/$"]{8,}(?=@)/g,
  // Also one that is cut short, or has the signs of a diff.
  privatekey: /-----BEGIN [A-Z ]*PRIVATE KEY-----(\s+-?[\w+/=]{20,})+(\s+-?[\w+/=]+(?=[\s+-]+END ))?/g,
  'cut-short':
    /\b(gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_live_|xox[abprs]-|AKIA|AIza|eyJ)[\w.-]{4,400}(…|\.{3})[\w-]*/g,
};

/** A comment must not switch the search off, since an agent can write one. */
const SCANNERS = rules.filter(({ meta }) => !meta.id.endsWith('filter-comments'));
/** These end in a letter, which would hide the start of a token: an escaped line end, and a colour. */
const ESCAPE = /\\[nrt]|\[[\d;]+m/g;

export function placesByShape(text: string): SecretPlace[] {
  const content = text.replace(ESCAPE, (found) => ' '.repeat(found.length));
  const others = Object.entries(OTHER_SHAPES).flatMap(([kind, shape]) =>
    [...content.matchAll(shape)].map(({ index, 0: found }) => ({ start: index, end: index + found.length, kind })),
  );
  const matches = [...SCANNERS.flatMap((rule) => scan(rule, content)), ...others];
  return matches.map((match) => ({ ...match, certainty: certaintyOf(match, content) }));
}

/** Documentation and tests are full of things that have a key's shape, and that plainly are none. */
function certaintyOf({ start, end, kind }: Match, content: string): SecretPlace['certainty'] {
  const text = content.slice(start, end);
  const isHarmless = content[end] === '@' ? isLocalHost(content.slice(end + 1, end + 256)) : isWords(text);
  if (isHarmless || isPlaceholder(text)) return 'doubtful';
  return kind === 'cut-short' ? 'cut' : 'likely';
}

/** Without secretlint's own runner, whose profiler keeps a record of every call and slows with each. */
function scan(rule: (typeof rules)[number], content: string): Match[] {
  const kind = rule.meta.id.replace('@secretlint/secretlint-rule-', '');
  const places: Match[] = [];
  const context = {
    createTranslator: () => (_: string, data: unknown) => data,
    report({ range: [from, to], message }: { range: [number, number]; message?: { KEY?: string } }): void {
      // The rule for AWS gives the key's length, from the start of the name before it.
      const start = Math.max(from, content.indexOf(message?.KEY ?? '', from));
      // The rules for URLs take all that follows, up to a space.
      const password = /(?<=:\/\/[^:/]*:)[^@]+(?=@)/.exec(content.slice(from, to));
      if (password)
        places.push({ start: from + password.index, end: from + password.index + password[0].length, kind });
      else places.push({ start, end: start + to - from, kind });
    },
  };
  const source = { content, ext: '', filePath: '', getFilePath: () => undefined };
  void rule.create(context as unknown as SecretLintRuleContext, {}).file?.(source as unknown as SecretLintSourceCode);
  return places;
}
