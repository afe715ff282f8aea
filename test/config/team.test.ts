import { expect, it } from 'vitest';
import { loadPlan } from '../../src/config/plan.ts';
import { loadTeam } from '../../src/config/team.ts';
import { folderWith } from '../support/project.ts';

const project = (config: string) => folderWith({ 'neuralrelay.yaml': config });

it('reads the team block, whatever is wrong with the others', () => {
  const config = 'pipeline: 7\nteam:\n  server: https://Relay.example/\n  project: acme/shop\n  auto_push: yes\n';
  expect(loadTeam(project(config))).toEqual({ server: 'https://relay.example', project: 'acme/shop', auto_push: true });
  expect([folderWith({}), project(''), project('team:\n')].map(loadTeam)).toEqual([{}, {}, {}]);
});

it.each([
  ['team: { server: relay.example }', /:1:17: server: expected a URL such as/],
  ['team: { server: "https://me:secret@relay.example" }', /^(?!.*secret).*with no user, password or query/],
  ['team: { token: nrt_secret }', /^(?!.*nrt_secret).*Set NEURALRELAY_TOKEN instead/],
  ['team: { autopush: true }', /Did you mean "?auto_push/],
  ['team: { auto_push: sometimes }', /expected true or false/],
  ['team: { project: [a] }', /expected a name of up to 100 characters/],
  ['team: https://relay.example', /expected "key: value" lines \(server, project, auto_push\)/],
])('refuses %s, for a push and before a run', (config, message) => {
  const root = project(config);
  expect(() => loadTeam(root)).toThrow(message);
  expect(() => loadPlan({ root, cwd: root })).toThrow(message);
});
