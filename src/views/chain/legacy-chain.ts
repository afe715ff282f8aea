// A chain of NeuralRelay 1.2, in which every figure and claim is an agent's own word.

import { tokensText } from '../../analytics/format.ts';
import type { LegacyChain, LegacyHandoff } from '../../chain/legacy.ts';
import type { ChainStore } from '../../chain/store.ts';
import { hint } from '../../support/hint.ts';
import { fieldsOf, listOf, textOf } from '../../support/loose.ts';
import { count, oneLine } from '../../support/text.ts';
import { joinWords } from '../figures.ts';
import { type Document, list, nextSection, paragraph, section, table, toned } from '../layout/document.ts';
import { handoffBlocks } from './handoff.ts';

const CAVEAT = "A NeuralRelay 1.2 chain: tests, claims and tokens are all the agents' own word. Nothing was verified.";

export function legacyStatusDocument(chain: LegacyChain): Document {
  return [...overview(chain), ...nextSection([{ command: hint(`chain ${chain.id}`), why: 'read the handoffs' }])];
}

export function legacyChainDocument(chain: LegacyChain): Document {
  return [
    ...overview(chain),
    ...chain.handoffs.flatMap(({ agent, file, fields }) =>
      section([agent, toned('dim', ` · ${file} · not verified`)], handoffBlocks(fields, { builtIn: true })),
    ),
    ...chain.reworks.map(({ file, fields }) => ({
      title: toned('warn', `Rework ${file.replace(/\D/g, '')}`),
      blocks: handoffBlocks(fields, { builtIn: true }),
    })),
  ];
}

function overview(chain: LegacyChain): Document {
  const facts = joinWords([
    chain.verdict
      ? `review: ${chain.verdict.replace('_', ' ')}${chain.score === null ? '' : `, ${chain.score}/10`}`
      : 'no review',
    chain.reworks.length > 0 && count(chain.reworks.length, 'rework cycle'),
    chain.tokens !== null && `${tokensText(chain.tokens)} tokens, self-reported`,
  ]);
  const hasTokens = chain.handoffs.some(({ tokens }) => tokens !== null);
  const columns = [
    { title: 'Agent' },
    { title: 'Handoff' },
    ...(hasTokens ? [{ title: 'Self-reported tokens', figures: true }] : []),
  ];
  const rows = chain.handoffs.map(({ agent, fields, tokens }) => [
    agent,
    oneLine(textOf(fields.handoff_type)),
    tokens === null ? '' : tokensText(tokens),
  ]);
  return [
    ...section(`Chain ${chain.id}: ${chain.status.replace('_', ' ')}`, [
      ...(chain.task ? [paragraph(oneLine(chain.task, 220))] : []),
      paragraph(toned('dim', facts)),
      paragraph(toned('warn', CAVEAT)),
    ]),
    ...section('Stages', table(columns, rows)),
    ...section('Files that could not be read', list(chain.unreadable.map((text) => ({ text })))),
  ];
}

/** The same names as a run's JSON, where 1.2 has anything to put in them. */
export function legacyJson(chain: LegacyChain, { handoffDir }: ChainStore): Record<string, unknown> {
  return {
    id: chain.id,
    legacy: true,
    task: chain.task,
    status: chain.status,
    reason: null,
    verdict: chain.verdict,
    quality_score: chain.score,
    rework_cycles: chain.reworks.length,
    started_at: chain.startedAt,
    usage: null,
    self_reported_tokens: chain.tokens,
    stages: chain.handoffs.map(({ agent, file, tokens }) => ({
      name: agent,
      agent,
      cycle: 0,
      status: 'done',
      model: null,
      usage: null,
      self_reported_tokens: tokens,
      handoff: `${handoffDir}/${chain.id}/${file}`,
    })),
    claims: propertyClaims(chain.handoffs),
    findings: [],
    unreadable: chain.unreadable,
  };
}

function propertyClaims(handoffs: readonly LegacyHandoff[]): Record<string, unknown>[] {
  const judged = fieldsOf(
    handoffs.findLast(({ fields }) => fields.property_verification)?.fields.property_verification,
  );
  const statuses = { confirmed: 'pass', falsified: 'fail', inconclusive: 'open' };
  return Object.entries(statuses)
    .flatMap(([name, status]) => listOf(judged[name]).map((property) => ({ text: textOf(property), status })))
    .map((claim, index) => ({ id: `P${index + 1}`, ...claim, verified: false, tests: [] }));
}
