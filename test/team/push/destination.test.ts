import { describe, expect, it } from 'vitest';
import { chooseDestination, isUnencrypted } from '../../../src/team/push/destination.ts';

const [OURS, THEIRS] = ['https://relay.example', 'https://stranger.example'];
const TOKEN = { NEURALRELAY_TOKEN: 'nrt_abc' };
const TIED = { ...TOKEN, NEURALRELAY_SERVER: OURS };

describe('a token', () => {
  it.each([
    { env: TIED },
    { env: TIED, configured: OURS },
    { env: { NEURALRELAY_TOKEN: ' nrt_abc\r\n', NEURALRELAY_SERVER: 'HTTPS://Relay.Example:443/ ' }, configured: OURS },
    { env: TOKEN, flag: OURS, configured: THEIRS },
    { env: TIED, flag: `${OURS}/`, configured: THEIRS },
  ])('goes to the server that the user named: %j', (choices) => {
    expect(chooseDestination(choices)).toEqual({ server: OURS, token: 'nrt_abc' });
  });

  it.each([
    [{ env: TOKEN, configured: THEIRS }, 'a token goes only where you say'],
    [{ env: TIED, configured: THEIRS }, 'ties your token to'],
    [{ env: TIED, configured: 'http://relay.example' }, 'ties your token to'],
    [{ env: TIED, configured: `${OURS}/~someone` }, 'ties your token to'],
    [{ env: TIED, flag: THEIRS }, '--server names'],
    [{ env: TOKEN }, 'No team server is set'],
    [{ env: {}, flag: OURS }, 'NEURALRELAY_TOKEN is not set'],
    [{ env: { NEURALRELAY_TOKEN: 'ghp_other' }, flag: OURS }, /^(?!.*ghp_other).*is not a token/],
    [{ env: TOKEN, flag: 'https://me:secret@relay.example' }, /^--server: expected(?!.*secret)/],
    [{ env: { ...TOKEN, NEURALRELAY_SERVER: 'relay.example:4818' } }, 'NEURALRELAY_SERVER: expected a URL'],
  ])('goes nowhere otherwise: %j', (choices, message) => {
    expect(() => chooseDestination(choices)).toThrow(message);
  });
});

it('counts plain HTTP as unencrypted only beyond loopback', () => {
  const safe = [OURS, 'http://localhost:4818', 'http://127.8.0.1', 'http://[::1]:4818'];
  const exposed = ['http://relay.example', 'http://127.0.0.1.example', 'http://localhost.example', 'http://[::]'];
  expect([...safe, ...exposed].filter(isUnencrypted)).toEqual(exposed);
});
