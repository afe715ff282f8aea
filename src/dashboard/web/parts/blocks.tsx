// Draws what the terminal and Markdown also draw, so a handoff reads the same in all three.
import type { ComponentChildren, JSX } from 'preact';
import type { Block, Document, Item, Text } from '../../../views/layout/document.ts';
import { plainText, spansOf } from '../../../views/layout/document.ts';
import { Card } from './card.tsx';
import { Commands } from './commands.tsx';
import { Notes, Prose, Verbatim } from './quoted.tsx';
import { DataTable, type TableColumn } from './table.tsx';

interface ListOptions<Shown = Item> {
  /** How many entries of a list are shown before the rest is folded. */
  most?: number;
  /** Lets a page add to an entry, as it does links. */
  dress?: (item: Shown, usual: ComponentChildren) => ComponentChildren;
}

export function Blocks({ blocks, ...options }: { blocks: readonly Block[] } & ListOptions): JSX.Element {
  return <div class="blocks stack">{blocks.map((block) => drawBlock(block, options))}</div>;
}

export function Spans({ text }: { text: Text }): JSX.Element[] {
  return spansOf(text).map((span) => (
    <span class={typeof span === 'string' ? undefined : span.tone}>
      <Prose text={plainText(span)} />
    </span>
  ));
}

function drawBlock(block: Block, options: ListOptions): JSX.Element {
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
              <Prose text={block.label} />
            </h3>
          )}
          <Items items={block.items} {...options} />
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

export function Items<Shown extends Item>(props: { items: readonly Shown[] } & ListOptions<Shown>): JSX.Element {
  const { items, most = items.length, dress = (_, usual) => usual } = props;
  const cut = items.length > most + 1 ? most : items.length;
  const drawn = items.map((item) => (
    <li>
      {drawMark(item)}
      <div>{dress(item, [<Spans text={item.text} />, <Notes notes={item.notes ?? []} />])}</div>
    </li>
  ));
  return (
    <>
      <ul class="items">{drawn.slice(0, cut)}</ul>
      {cut < items.length && (
        <details class="more">
          <summary>{items.length - cut} more</summary>
          <ul class="items">{drawn.slice(cut)}</ul>
        </details>
      )}
    </>
  );
}

/** A word is set as a badge, and a sign by itself. */
function drawMark({ mark }: Item): JSX.Element {
  if (typeof mark === 'object' && mark.text.length > 1)
    return (
      <span class="mark word">
        <span class={`badge ${mark.tone}`}>{mark.text}</span>
      </span>
    );
  return <span class="mark dim">{mark === undefined ? <span aria-hidden="true">•</span> : <Spans text={mark} />}</span>;
}

export function Sections({ document, ...options }: { document: Document } & ListOptions): JSX.Element[] {
  return document.map(({ title, blocks }) => (
    <Card title={<Spans text={title ?? 'Notes'} />}>
      <Blocks blocks={blocks} {...options} />
    </Card>
  ));
}
