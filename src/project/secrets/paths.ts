// Files whose name says that they hold secrets.

const ENV_FILE = /(^|\/)\.env(rc|\.(?!example$|sample$|template$)[^/]+)?$/;
const PERSONAL = /(^|\/)(\.npmrc|settings\.local\.json|CLAUDE\.local\.md)$/;
const CREDENTIALS =
  /(^|\/)(\.(net|pypi)rc|\.pgpass|id_(rsa|dsa|ecdsa|ed25519)|credentials(\.json)?|secrets?\.(json|ya?ml|toml))$|\.(env|pem|key|p12|pfx|jks|tfvars|tfstate)$/i;

export function isEnvFile(path: string): boolean {
  return ENV_FILE.test(path) || /\.env$|(^|\/)\.(dev\.vars|env[-_](?!example|sample|template)[^/]+)$/.test(path);
}

/** Untracked, these are secrets or one person's settings more often than work, so they are never committed. */
export function isPrivate(path: string): boolean {
  return ENV_FILE.test(path) || PERSONAL.test(path);
}

/** Enough not to show a file. It is not enough to leave it out of a commit, since a test may need its `server.pem`. */
export function mayHoldSecrets(path: string): boolean {
  return isPrivate(path) || CREDENTIALS.test(path);
}
