// Does this text look as if a person wrote it, and not a generator of keys?

const BETWEEN_WORDS = /[\s.,:;/\\@=+*~()_-]+/;
/** "production", "256color", "JavaScript", "UTF8", "k8s". */
const WORD = /^(?=.{0,24}$)(\d*(\p{Lu}?\p{Ll}+|\p{Lu}+){0,3}\d*|[a-z]+\d{1,2}[a-z]+)$/u;
const STAND_IN =
  /(?<![a-z])(my|super)?(test|example|sample|dummy|fake|placeholder|change(me|this)?|replace|your|secret|pass(word|wd)?|local|dev|todo)+(key)?(?![a-z])/i;
/** "AKIA…EXAMPLE", "ghp_xxxxxx", "sk-1234567890", and what a template fills in. */
const FILLER =
  /EXAMPLE|x{6}|X{6}|0{8}|1234567|abcdefg|\*{3}|^[<{[]+[\w .-]*[>}\]]+$|^[$#]\{|^\$[A-Z_]+$|^%(\(\w+\))?s$/;
const OWN_MACHINE = /^(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|[\w-]*|.*\bexample\.\w+|.*\.(test|example|invalid))$/i;

export function isWords(text: string, between = BETWEEN_WORDS): boolean {
  return text.split(between).every((word) => WORD.test(word));
}

/** What people write where a secret would go: "your-key-here", "change-me". */
export function isPlaceholder(text: string): boolean {
  return FILLER.test(text) || (isWords(text) && STAND_IN.test(text));
}

/** Whether nobody else could reach the host that this text starts with, as in "localhost:5432/app" and "db/app". */
export function isLocalHost(text: string): boolean {
  return OWN_MACHINE.test(/^(\[::1\]|[\w.-]*)/.exec(text)?.[0] ?? '');
}
