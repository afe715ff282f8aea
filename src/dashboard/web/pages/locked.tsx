import type { JSX } from 'preact';
import { Commands } from '../parts/commands.tsx';
import { Page } from '../parts/page.tsx';
import { Empty } from '../parts/states.tsx';

const SHOW_LINK = [{ command: 'neuralrelay open', why: 'Gives this browser the key, or prints a link that has it' }];

export function Locked(): JSX.Element {
  return (
    <Page title="Locked">
      <Empty icon="lock" title="Open the link that the dashboard printed">
        <p>
          The link has a key, which keeps other users of this machine from your code. It is new each time that the
          dashboard starts. Once you have opened it in this browser, this page and your bookmarks work.
        </p>
        <Commands items={SHOW_LINK} />
      </Empty>
    </Page>
  );
}
