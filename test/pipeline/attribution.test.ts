import { describe, expect, it } from 'vitest';
import { attribute } from '../../src/pipeline/attribution.ts';

const FILE = { mode: '100644', blob: 'b' };
const at = (seconds) => new Date(seconds * 1000).toISOString();
const change = (seconds, fields = {}) => ({
  path: 'a.txt',
  before: FILE,
  after: FILE,
  changedAt: seconds * 1000,
  tie: 'likely',
  ...fields,
});
const call = (fields = {}) => ({
  id: '1',
  tool: 'Bash',
  effect: 'any',
  summary: '',
  ran: true,
  startedAt: at(100),
  endedAt: at(110),
  ...fields,
});
const EDIT = { effect: 'edit', path: 'a.txt' };
const LOG = { path: 'out.log' };

function whose(seen, ...calls) {
  const [{ by, inDoubt }] = attribute([seen], calls, ['out.log']);
  return inDoubt ? `${by}?` : by;
}

describe('whose a change is', () => {
  it.each([
    ['named by an edit', change(105), call(EDIT), 'agent'],
    ['named by an edit, and changed just after it', change(110.1), call(EDIT), 'agent?'],
    ['made while a command ran', change(105), call(), 'agent'],
    ['made while a command ran that has no tie to it', change(105, { tie: undefined }), call(), 'agent?'],
    ['deleted while a command ran', change(105, { after: null }), call(), 'agent'],
    ['deleted after the command', change(500, { after: null }), call(), 'others'],
    ['a log that grew while a command ran', change(105, { path: 'logs/hooks.json' }), call(), 'others'],
    ['a log that the command names', change(105, { path: 'a.log', tie: 'named' }), call(), 'agent'],
    ['made before the command', change(50), call(), 'others'],
    ['made just after the command', change(111), call(), 'agent?'],
    ['made after the command', change(200), call(), 'others'],
    ['deleted before the command', change(50, { after: null }), call(), 'others'],
    ['seen between two looks, on a disk whose clock is behind', change(50), call({ watched: true }), 'agent'],
    ['seen between two looks, on a disk whose clock is ahead', change(200), call({ watched: true }), 'agent?'],
    ['made while a command only read', change(105), call({ effect: 'none' }), 'others'],
    ['made while a command was refused', change(105), call({ ran: false }), 'others'],
    ['named by an edit that failed', change(105), call({ ...EDIT, ran: false }), 'others'],
    ['one that the checks write', change(105, LOG), call(), 'checks'],
    ['one that the checks write, and an edit names', change(105, LOG), call({ ...EDIT, ...LOG }), 'agent'],
    ['one that the checks write, and a command names', change(105, { ...LOG, tie: 'named' }), call(), 'agent'],
  ])('%s', (_, seen, made, expected) => {
    expect(whose(seen, made)).toBe(expected);
  });

  it("is the agent's for a deletion, where a later edit moved the folder's time", () => {
    const edit = call({ effect: 'edit', path: 'b.txt', startedAt: at(500), endedAt: at(500) });
    expect(whose(change(500, { after: null }), call(), edit)).toBe('agent');
  });
});
