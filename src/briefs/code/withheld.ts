// What a brief never shows, whoever points at it.

const GENERATED_TEXT = /@generated\b|\bDO NOT EDIT\b/;
const SECRET_PATH =
  /(^|\/)(\.env(\.(?!example|sample|template)[^/]+)?|\.envrc|\.(npm|net|pypi)rc|\.pgpass|id_(rsa|dsa|ecdsa|ed25519)|credentials(\.json)?|secrets?\.(json|ya?ml|toml))$|\.(env|pem|key|p12|pfx|jks|tfvars|tfstate)$/i;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----(\\n|\s)+[\w+/=]{20}/;
const TOKEN =
  /\b(AKIA[0-9A-Z]{16}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|sk-[\w-]{24,}|[sr]k_live_\w{16,}|xox[abprs]-[\w-]{10,}|AIza[\w-]{35}|npm_\w{30,}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})|(?<=:\/\/[^\s:/@]{1,64}:)[^\s@/$]{8,}(?=@)/g;

export function isWithheldPath(path: string): boolean {
  return path.startsWith('../') || SECRET_PATH.test(path);
}

export function isWithheldText(text: string): boolean {
  return text.includes('\0') || GENERATED_TEXT.test(text.split('\n', 5).join('\n')) || PRIVATE_KEY.test(text);
}

/** Blanks what looks like a live credential. */
export function redact(text: string): string {
  return text.replace(TOKEN, '[redacted]');
}
