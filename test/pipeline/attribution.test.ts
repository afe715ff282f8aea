import { describe, expect, it } from 'vitest';
import { attribute, attributeToChecks } from '../../src/pipeline/attribution.ts';

const FILE = { mode: '100644', blob: 'b' };
const at = (seconds) => new Date(seconds * 1000).toISOString();
const change = (seconds, fields = {}) => ({
  path: 'a.txt',
  before: FILE,
  after: FILE,
  changedAt: seconds * 1000,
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

describe('whose a change is', () => {
  it.each([
    ['named by an edit', change(105), call({ effect: 'edit', path: 'a.txt' }), 'agent'],
    ['made while a command ran', change(105), call(), 'agent'],
    ['deleted while a command ran', change(105, { after: null }), call(), 'agent'],
    ['deleted after the command', change(500, { after: null }), call(), 'unknown'],
    ['made before the command', change(50), call(), 'unknown'],
    ['made after the command', change(200), call(), 'unknown'],
    ['deleted before the command', change(50, { after: null }), call(), 'unknown'],
    ['made while a command only read', change(105), call({ effect: 'none' }), 'unknown'],
    ['made while a command was refused', change(105), call({ ran: false }), 'unknown'],
    ['named by an edit that failed', change(105), call({ effect: 'edit', path: 'a.txt', ran: false }), 'unknown'],
    ['one that the checks write', change(105, { path: 'out.log' }), call(), 'nobody'],
    [
      'one that the checks write, and an edit names',
      change(105, { path: 'out.log' }),
      call({ effect: 'edit', path: 'out.log' }),
      'agent',
    ],
  ])('%s', (_, seen, made, whose) => {
    const { edits, findings } = attribute([seen], [made], { stage: 's', byproducts: ['out.log'] });
    expect({ agent: edits.length, unknown: findings.length }).toEqual({
      agent: Number(whose === 'agent'),
      unknown: Number(whose === 'unknown'),
    });
  });

  it("is the agent's for a deletion, where a later edit moved the folder's time", () => {
    const edit = call({ effect: 'edit', path: 'b.txt', startedAt: at(500), endedAt: at(500) });
    expect(
      attribute([change(500, { after: null })], [call(), edit], { stage: 's', byproducts: [] }).edits,
    ).toHaveLength(1);
  });

  it('while the checks ran: reports are theirs, and an edit of code is reported', () => {
    const { byproducts, findings } = attributeToChecks(
      [change(0, { path: 'junit.xml', before: null }), change(0, { path: 'src/a.js' })],
      's',
    );
    expect(byproducts).toEqual(['junit.xml']);
    expect(findings).toMatchObject([{ code: 'tree_changed', subject: 'src/a.js', blocking: false }]);
  });
});
