// What a run's page offers to do. It is the terminal's "Next", as far as a page can do it.
import { hasWaitingNote, isFinished } from '../chain/queries.ts';
import type { ShownRun } from '../engine/as-it-stands.ts';
import { whyNotTell } from '../pipeline/resumption.ts';
import { suggest } from './layout/compose.ts';
import type { Suggestion } from './layout/document.ts';
import { nextCommands, rulesToOffer } from './next-commands.ts';
import { runLimitText } from './spending-limit.ts';
import { branchCommands } from './worktree.ts';

const COMMANDS = ['tell', 'stop', 'undo', 'commit', 'resume'] as const;
const FLAGS_OF_RESUME = ['answer', 'approve', 'budget', 'model', 'wait', 'rework', 'pr'] as const;
export const ACTIONS = [...COMMANDS, ...FLAGS_OF_RESUME] as const;
export type Action = (typeof ACTIONS)[number];

export interface Offer {
  action: Action;
  why: string;
  spends: boolean;
  pushes: boolean;
}

export interface Controls {
  /** Changes when the run halts, goes on or is told something. An action names the one that it was meant for. */
  as_of: string;
  offers: Offer[];
  /** What an agent asks, and the commands that it could be allowed. */
  question: string;
  rules: string[];
  limit: string;
}

export function controlsOf(run: ShownRun): Controls {
  const offers = [...nextCommands(run), ...unlisted(run)].flatMap((one) => offerFor(run, one) ?? []);
  const progress = run.stages.at(-1)?.progress;
  const asks = progress?.is === 'asking';
  return {
    as_of: [run.status, run.status === 'running' ? run.process.pid : run.updatedAt, run.said.length].join(' '),
    offers: offers.filter((one) => one === offers.find(({ action }) => action === one.action)),
    question: asks ? [progress.reason, ...progress.questions].join('\n') : '',
    rules: asks ? rulesToOffer(run) : [],
    limit: runLimitText(run.plan),
  };
}

/** What the commands take, but "Next" has no room for. */
function unlisted(run: ShownRun): Suggestion[] {
  if (run.selfReported || run.cleaned || whyNotTell(run) !== undefined) return [];
  const { id, status, pullRequest, landing } = run;
  if (!isFinished(status)) return [suggest(`tell ${id}`, 'give its agents a note, once it goes on')];
  const mayPropose = !pullRequest && landing?.is !== 'merged' && branchCommands(run).length > 0;
  return [
    ...(mayPropose ? [suggest(`resume ${id} --pr`, 'propose its branch on GitHub')] : []),
    suggest(`resume ${id} --rework`, 'give it one more cycle'),
  ];
}

function offerFor(run: ShownRun, { command, why }: Suggestion): Offer | undefined {
  const [, name, id, flag] = command.split(' ');
  const action = ACTIONS.find((one) => one === (name === 'resume' && flag ? flag.slice(2) : name));
  if (action === undefined || id !== run.id) return undefined;
  const resumes = name === 'resume';
  // Any `resume` heeds a note that waits, and brings a pull request up to date.
  const spends = resumes && (action !== 'pr' || hasWaitingNote(run));
  return { action, why, spends, pushes: resumes && (action === 'pr' || run.pullRequest !== null) };
}
