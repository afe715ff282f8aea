// Draws what the terminal and Markdown also draw, so a handoff reads the same in all three.
import type { JSX } from 'preact';
import { type Block, type Document, type Item, spansOf, type Text } from '../../../views/layout/document.ts';
import { Card } from './card.tsx';
import { Commands } from './commands.tsx';
import { Notes, Prose, Quoted, Verbatim } from './quoted.tsx';
import { DataTable, type TableColumn } from './table.tsx';

export function Blocks({ blocks }: { blocks: readonly Block[] }): JSX.Element {
  return <div class="blocks">{blocks.map(drawBlock)}</div>;
}

function Spans({ text }: { text: Text }): JSX.Element {
  return (
    <>
      {spansOf(text).map((span, index) => (
        <span key={index} class={typeof span === 'string' ? undefined : span.tone}>
          <Prose text={typeof span === 'string' ? span : span.text} />
        </span>
      ))}
    </>
  );
}

function drawBlock(block: Block): JSX.Element {
  switch (block.kind) {
    case 'text':
      return (
        <p>
          <Spans text={block.text} />
        </p>
      );
    case 'list':
      return (
        <div>
          {block.label && (
            <h3>
              <Quoted text={block.label} />
            </h3>
          )}
          <ul class="items">{block.items.map(drawItem)}</ul>
        </div>
      );
    case 'table': {
      const columns = block.columns.map(
        ({ title, figures }, index): TableColumn<Text[]> => ({
          title,
          kind: figures ? 'figure' : undefined,
          cell: (row) => <Spans text={row[index] ?? ''} />,
        }),
      );
      return <DataTable label={columns.map(({ title }) => title).join(', ')} columns={columns} rows={block.rows} />;
    }
    case 'commands':
      return <Commands items={block.items} />;
    case 'verbatim':
      return <Verbatim text={block.text} />;
  }
}

function drawItem({ mark, text, notes = [] }: Item): JSX.Element {
  return (
    <li>
      <span class="mark dim">{mark === undefined ? <span aria-hidden="true">•</span> : <Spans text={mark} />}</span>
      <div>
        <Spans text={text} />
        <Notes notes={notes} />
      </div>
    </li>
  );
}

export function Sections({ document }: { document: Document }): JSX.Element {
  return (
    <>
      {document.map(({ title, blocks }, index) => (
        <Card key={index} title={<Spans text={title ?? 'Notes'} />}>
          <Blocks blocks={blocks} />
        </Card>
      ))}
    </>
  );
}
