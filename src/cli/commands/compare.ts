import { join } from 'node:path';
import { quote } from 'shell-quote';
import { writeChainJson } from '../../chain/files.ts';
import type { Reason } from '../../chain/run.ts';
import { type Comparison, loadComparison } from '../../compare/compare-file.ts';
import { type Proposal, runComparison } from '../../compare/comparison.ts';
import { progressOn } from '../../compare/views/progress.ts';
import { proposalDocument, proposalJson } from '../../compare/views/proposal.ts';
import { comparisonDocument, comparisonJson } from '../../compare/views/results.ts';
import { readBudgetFlag } from '../../config/money.ts';
import { findProjectRoot } from '../../config/project-root.ts';
import { installedRunners } from '../../runners/installed.ts';
import { UserError } from '../../support/errors.ts';
import { nextSection, suggest } from '../../views/layout/compose.ts';
import type { Suggestion } from '../../views/layout/document.ts';
import { PAGE_WIDTH, screenOf } from '../../views/layout/screen.ts';
import { terminalText } from '../../views/layout/terminal.ts';
import { canAsk, userAgrees } from '../driving/ask.ts';
import { EXIT_FAILED, EXIT_PAUSED, EXIT_STOPPED } from '../exit-codes.ts';
import { type JsonFlag, print, printJson, show, warn } from '../output.ts';
import { stoppable } from '../stoppable.ts';

interface CompareFlags extends JsonFlag {
  dryRun?: boolean;
  yes?: boolean;
  budget?: string;
  resume?: string;
}

export async function compare(file: string, flags: CompareFlags): Promise<number> {
  if (process.env.NEURALRELAY_HOST === 'claude-code' && !flags.dryRun) {
    throw new UserError(
      'A comparison would hold this session for all its runs. Start it from a shell; --dry-run works here.',
    );
  }
  const cwd = process.cwd();
  const budget = readBudgetFlag(flags.budget);
  const comparison = loadComparison(file, { root: findProjectRoot(cwd), cwd });
  // With many installed packages, or slow checks, there is a long silence first.
  if (canAsk()) warn('Copying your tree and trying the checks…\n');
  const { result: outcome, stopped } = await stoppable((signal) =>
    runComparison(comparison, {
      runnersAt: installedRunners,
      signal,
      budget,
      resume: flags.resume,
      confirm: (proposal) => confirm(comparison, proposal, flags),
      ...progressOn(flags.json ? process.stderr : process.stdout),
    }),
  );

  if (outcome === null) {
    if (!flags.json) print('\nNo agent was run, and nothing was spent.');
    else if (stopped) printJson({ error: { code: 'stopped', message: 'Stopped before anything was spent.' } });
    return stopped ? EXIT_STOPPED : 0;
  }
  const next = outcome.halt && outcome.trials.length > 0 ? [goOn(file, outcome.id, outcome.halt, flags)] : [];
  const json = { ...comparisonJson(comparison, outcome), next };
  if (!flags.json) print('');
  show(flags, json, [...comparisonDocument(comparison, outcome), ...nextSection(next)], PAGE_WIDTH);
  writeChainJson(join(comparison.root, outcome.folder), 'report.json', json);
  return exitCodeAfter(outcome.halt);
}

function goOn(file: string, id: string, halt: Reason, { budget }: CompareFlags): Suggestion {
  const again = `compare ${quote([file])} --resume ${id}`;
  if (halt.code === 'budget') return suggest(`${again} --budget USD`, 'go on, with a higher total, or "none"');
  return suggest(budget ? `${again} --budget ${quote([budget])}` : again, 'go on; no scored trial is repeated');
}

async function confirm(comparison: Comparison, proposal: Proposal, flags: CompareFlags): Promise<boolean> {
  if (flags.json && flags.dryRun) {
    printJson({ dry_run: true, ...proposalJson(comparison, proposal) });
    return false;
  }
  const stream = flags.json ? process.stderr : process.stdout;
  stream.write(`${terminalText(proposalDocument(comparison, proposal), screenOf(stream, PAGE_WIDTH))}\n`);
  if (flags.dryRun) return false;
  if (flags.yes) return true;
  if (!flags.json && canAsk()) return userAgrees('\nGo on?');
  throw new UserError('Nothing was spent. With no terminal to ask in, add --yes to go on.');
}

function exitCodeAfter(halt: Reason | null): number {
  if (halt === null) return 0;
  if (halt.code === 'stopped') return EXIT_STOPPED;
  return halt.code === 'quota' || halt.code === 'budget' ? EXIT_PAUSED : EXIT_FAILED;
}
