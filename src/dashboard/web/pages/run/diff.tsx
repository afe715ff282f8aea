import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { readPatch } from '../../../../project/hunks.ts';
import { count } from '../../../../support/text.ts';
import { spelledOut } from '../../../../views/layout/document.ts';
import type { DiffAnswer } from '../../../api.ts';
import { Card, Nothing } from '../../parts/card.tsx';
import { Quoted } from '../../parts/quoted.tsx';
import { Loaded } from '../../parts/states.tsx';
import { useAnswer } from '../../state/answer.ts';

type File = NonNullable<DiffAnswer['files']>[number];

/** Each answer costs the server a call to git. */
const LIVE_PACE_MS = 3000;
/** A lock file or a large change would otherwise freeze the page. */
const OPEN_FILES = 20;
const FIRST_LINES = 400;

export function RunDiff({ route, live }: { route: string; live: boolean }): JSX.Element {
  const answer = useAnswer<DiffAnswer>(`${route}/diff`, () => (live ? LIVE_PACE_MS : undefined));
  return (
    <Loaded answer={answer}>
      {({ files, why_not }) =>
        files?.length ? (
          files.map((file, index) => <FileDiff key={file.path} file={file} startsOpen={index < OPEN_FILES} />)
        ) : (
          <Card title="Diff" empty={why_not ?? 'The run has changed no file.'} />
        )
      }
    </Loaded>
  );
}

function FileDiff({ file, startsOpen }: { file: File; startsOpen: boolean }): JSX.Element {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details class="diff" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>
          <Quoted text={file.path} />
        </code>
        {!file.binary && (
          <span class="tally">
            <span class="good">+{file.added}</span> <span class="bad">−{file.removed}</span>
          </span>
        )}
      </summary>
      {open && <Lines file={file} />}
    </details>
  );
}

function Lines({ file }: { file: File }): JSX.Element {
  const lines = useMemo(() => readPatch(file.text).lines, [file.text]);
  const [whole, setWhole] = useState(false);
  if (lines.length === 0) return <Nothing text={file.binary ? 'A binary file.' : 'No line changed.'} />;
  const shown = whole ? lines : lines.slice(0, FIRST_LINES);
  return (
    <>
      {shown.map(({ kind, text, before, after }, index) => (
        <div key={index} class={`line ${kind}`}>
          <span aria-hidden="true">{before}</span>
          <span aria-hidden="true">{after}</span>
          <code>{spelledOut(text)}</code>
        </div>
      ))}
      {shown.length < lines.length && (
        <button type="button" onClick={() => setWhole(true)}>
          Show {count(lines.length - shown.length, 'more line')}
        </button>
      )}
    </>
  );
}
