// What a reader needs before the diff: where to look, what is proven and what is not.
import type { ComponentChildren, JSX } from 'preact';
import { count } from '../../../../support/text.ts';
import type { Item } from '../../../../views/layout/document.ts';
import type { ReviewAnswer, RunDetail } from '../../../api.ts';
import { Items, Sections } from '../../parts/blocks.tsx';
import { Card } from '../../parts/card.tsx';
import { Commands } from '../../parts/commands.tsx';
import { LineCounts } from './diff.tsx';
import { DiffLink } from './links.tsx';

/** The rest of a list is folded, so that the diff stays near. */
const MOST_SHOWN = 4;

export function Answers({ detail, review }: { detail: RunDetail; review?: ReviewAnswer }): JSX.Element {
  const { account } = detail;
  const { facts, next } = review ?? { facts: account.facts, next: detail.next };
  const first = (review?.marks ?? [])
    .filter(({ mark }) => mark.tone !== 'good' && mark.tone !== 'dim')
    // One with a place is told in full there.
    .map((one) => ({ ...one, notes: one.place ? [] : one.notes }));
  const withPlace = ({ place }: (typeof first)[number], usual: ComponentChildren): ComponentChildren =>
    place ? [usual, ' ', <DiffLink to={place} />] : usual;
  const withProof = ({ claim = '' }: Item & { claim?: string }, usual: ComponentChildren): JSX.Element => {
    const { tests = [], ran = [] } = review?.proofs[claim] ?? {};
    return (
      <>
        {usual}
        <p class="links note row wrap">
          {tests.map((test) => (
            <DiffLink to={test} claim={claim} />
          ))}
          {ran[0] && (
            <DiffLink to={ran[0]} claim={claim}>
              Ran {count(ran.length, 'changed line')}
            </DiffLink>
          )}
        </p>
      </>
    );
  };
  const withFile = ({ text }: Item, usual: ComponentChildren): ComponentChildren => {
    const file = review?.files?.find(({ path, from }) => path === text || from === text);
    if (file === undefined) return usual;
    return (
      <div class="row">
        <DiffLink to={{ path: file.path }}>{usual}</DiffLink> {file.path === text && <LineCounts files={[file]} />}
      </div>
    );
  };
  return (
    <div class="run-body stack" id="claims" tabIndex={-1}>
      <div class="stack">
        {first.length > 0 && (
          <Card title="Look at first">
            <Items items={first} most={MOST_SHOWN} dress={withPlace} />
          </Card>
        )}
        <Sections document={account.judgement} most={MOST_SHOWN} dress={withProof} />
      </div>
      <div class="stack">
        <Sections document={facts} most={2 * MOST_SHOWN} dress={withFile} />
        {next.length > 0 && (
          <Card title="Next" about="In the project's folder">
            <Commands items={next} />
          </Card>
        )}
      </div>
    </div>
  );
}
