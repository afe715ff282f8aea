import { oneLine } from '../support/text.ts';
import { type FieldValues, onlyKeys, readFields } from './fields.ts';
import { Problems } from './problems.ts';
import { findConfigFile, readConfigText } from './project-root.ts';
import { expected, flag, type Reader, valueText } from './readers.ts';
import { parseYaml, type Value, valueAt } from './yaml-tree.ts';

export const SERVER_RULE = 'a URL such as https://relay.example.com, with no user, password or query';
export const LONGEST_PROJECT_NAME = 100;
const NO_TOKEN = 'a token must not be kept in this file. Set NEURALRELAY_TOKEN instead.';

/** A server's URL in the one form by which two can be compared: no default port, no closing slash. */
export function serverUrl(written: string): string | undefined {
  if (!/^https?:\/\/[^\s@?#\\]+$/i.test(written) || !URL.canParse(written)) return undefined;
  return new URL(written).href.replace(/\/+$/, '');
}

// What was written is not quoted back, since it may hold a token.
const server: Reader<string> = (value) =>
  serverUrl(valueText(value)) ?? value.reject(`server: expected ${SERVER_RULE}.`);

const project: Reader<string> = (value) => {
  const name = oneLine(valueText(value));
  if (name !== '' && name.length <= LONGEST_PROJECT_NAME) return name;
  return expected(value, `a name of up to ${LONGEST_PROJECT_NAME} characters, such as acme/shop`);
};

export const TEAM = { server, project, auto_push: flag() };

export type Team = FieldValues<typeof TEAM>;

export function readTeam(value: Value | undefined): Team {
  return readFields(value, TEAM, (key, known) => (key === 'token' ? NO_TOKEN : onlyKeys('in team')(key, known)));
}

/** The project's `team` block. A mistake in another block does not stand in its way. */
export function loadTeam(root: string): Team {
  const file = findConfigFile(root);
  if (file === undefined) return {};
  const problems = new Problems(root);
  const team = readTeam(valueAt(parseYaml(readConfigText(file), file, problems), 'team'));
  problems.throwIfAny();
  return team;
}
