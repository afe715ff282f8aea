import { type Document, nextSection, paragraph, table } from '../../views/layout/document.ts';
import type { Token } from './tokens.ts';

export function tokensDocument(tokens: readonly Token[], database: string): Document {
  if (tokens.length === 0) {
    return [
      { blocks: [paragraph(`There are no tokens in ${database}.`)] },
      ...nextSection([{ command: 'neuralrelay token create NAME --scope read,write', why: 'make one' }]),
    ];
  }
  const columns = ['Name', 'Scope', 'Created', 'Revoked'].map((title) => ({ title }));
  const rows = tokens.map(({ name, scopes, created_at, revoked_at }) => [
    name,
    scopes.join(','),
    created_at.slice(0, 10),
    revoked_at?.slice(0, 10) ?? '',
  ]);
  return [{ title: `Tokens in ${database}`, blocks: table(columns, rows) }];
}
