// Calling the user's `gh`. It alone ever sees their credentials.
import which from 'which';
import { withoutCallerVariables } from '../../project/git/command.ts';
import { fullName, type RepositoryName } from '../../protocol/github.ts';
import { orNull, orUndefined, UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { type Caller, remoteCall } from './remote-call.ts';

const TIMEOUT_MS = 60_000;
const EXIT_NEEDS_LOGIN = 4;

/** These would colour or page the JSON, or log requests beside it. */
const DISPLAY_VARIABLES = { GH_FORCE_TTY: '', CLICOLOR_FORCE: '0', NO_COLOR: '1', GH_DEBUG: '0' };

/** `gh` ran, and GitHub or `gh` itself said no. */
export class GhError extends UserError {
  /** The HTTP status, where `gh` gave one. */
  readonly status: number | undefined;

  constructor(stdout: string, stderr: string) {
    const said = [stderr.replace(/^gh: /gm, ''), ...(orUndefined(() => validationErrors(stdout)) ?? [])].join(' ');
    super(`gh says: ${oneLine(said, 600) || 'nothing, but it failed.'}`);
    this.status = Number(/\bHTTP (\d{3})\b/.exec(stderr)?.[1]) || undefined;
  }
}

/** For these, `gh api` says only "Validation Failed", and prints the response. */
function validationErrors(response: string): string[] {
  const { errors } = JSON.parse(response) as { errors: { resource?: string; message?: string; field?: string }[] };
  return errors.filter(({ resource }) => resource).map(({ message, field }) => message ?? `Invalid ${field}.`);
}

/** Returns what it printed. Text from an issue or an agent goes in `stdin`, never in `args`. */
export async function gh(caller: Caller, args: string[], stdin?: string): Promise<string> {
  if (which.sync('gh', { nothrow: true }) === null) {
    throw new UserError(
      'The GitHub CLI, gh, was not found on PATH. Issues and pull requests need it: install it (https://cli.github.com), then run `gh auth login`.',
    );
  }
  const env = { ...withoutCallerVariables(process.env), ...DISPLAY_VARIABLES, GH_PROMPT_DISABLED: '1' };
  const { code, stdout, stderr } = await remoteCall(caller, { command: 'gh', args, env, stdin }, TIMEOUT_MS);
  if (code === 0) return stdout;
  const error = new GhError(stdout, stderr);
  if (code !== EXIT_NEEDS_LOGIN && error.status !== 401) throw error;
  throw new UserError('gh is not logged in, or GitHub refuses its login. Run `gh auth login`, or set GH_TOKEN.');
}

export async function ghJson<Result>(caller: Caller, args: string[], stdin?: string): Promise<Result> {
  const printed = await gh(caller, args, stdin);
  const answer = orUndefined(() => JSON.parse(printed) as Result);
  if (answer !== undefined) return answer;
  throw new UserError(`Expected JSON from \`gh ${args[0]}\`, got "${oneLine(printed, 80)}". Check \`gh auth status\`.`);
}

export function apiArgs({ host }: RepositoryName, endpoint: string): string[] {
  return ['api', `--hostname=${host}`, endpoint];
}

/** A REST request about a repository. `path` follows its name, as in "/pulls". */
export function rest<Result>(
  caller: Caller,
  repository: RepositoryName,
  path: string,
  write?: { method: 'POST' | 'PATCH'; body: object },
): Promise<Result> {
  const args = apiArgs(repository, `repos/${fullName(repository)}${path}`);
  return write
    ? ghJson(caller, [...args, `--method=${write.method}`, '--input=-'], JSON.stringify(write.body))
    : ghJson(caller, args);
}

/** Words a refusal to show an issue or a pull request. */
export function reading<Result>(subject: string, request: Promise<Result>): Promise<Result> {
  return request.catch((error: unknown) => {
    if (!(error instanceof GhError)) throw error;
    throw new UserError(
      /could not resolve to/i.test(error.message)
        ? `There is no ${subject}, or your gh login may not see it. Check the number, and \`gh auth status\`.`
        : `Could not read ${subject}. ${error.message}`,
    );
  });
}

/** Null where GitHub has no such thing, or hides it from this login. */
export function orMissing<Result>(request: Promise<Result>): Promise<Result | null> {
  return orNull(request, (error) => error instanceof GhError && error.status === 404);
}

/** Null where `gh` or GitHub says no, for whatever reason. */
export function unlessRefused<Result>(request: Promise<Result>): Promise<Result | null> {
  return orNull(request, (error) => error instanceof GhError);
}
