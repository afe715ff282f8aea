// A verified change for other programs. These leave the machine, so they name no folder or secret of it.
import { posix } from 'node:path';
import { isFinished } from '../../chain/queries.ts';
import { redacted } from '../../chain/redaction.ts';
import type { Run } from '../../chain/run.ts';
import type { ChainStore } from '../../chain/store.ts';
import { locateRepository } from '../../project/git/location.ts';
import type { SourceLine } from '../../protocol/evidence.ts';
import { unique } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { packageVersion } from '../../support/package-files.ts';
import { clip, printable } from '../../support/text.ts';
import { type Objection, pointsOf } from './points.ts';

/** GitHub shows no more than these of each level for one step. */
const MOST_ANNOTATIONS = 10;
const LONGEST_MESSAGE = 2000;

export interface Posted {
  run: Run;
  /** Each has a place, from git's root. */
  points: (Objection & { place: SourceLine; text: string })[];
}

export async function toPost(original: Run, { root }: ChainStore): Promise<Posted> {
  const [run, { prefix }] = await Promise.all([redacted(original, root), locateRepository(root)]);
  const { reason, measured, given } = run;
  const found = measured?.tree === run.tree ? pointsOf(run) : [];
  // A run may fail with no finding, as where no test passes.
  const failure = { blocks: true, subject: '', title: 'not verified', advice: '' };
  if (reason && !found.some(({ blocks }) => blocks))
    found.unshift({ ...failure, rule: reason.code, message: reason.message });
  const anywhere = { path: given?.changes.find(({ after }) => after)?.path ?? '.' };
  const points = found.map((point) => {
    const { path, line }: SourceLine = point.place ?? anywhere;
    const text = printable([clip(point.message, LONGEST_MESSAGE), point.advice].filter(Boolean).join('\n'));
    return { ...point, place: { path: posix.join(prefix, path), line }, text };
  });
  return { run, points };
}

/** SARIF 2.1.0. */
export function sarifOf({ run, points }: Posted): object {
  const rules = unique(points.map(({ rule }) => rule));
  // Braces would be read as placeholders, and "[text](address)" as a link.
  const plain = (text: string): string => text.replace(/[{}]/g, '$&$&').replaceAll('](', '] (');
  const uriOf = (path: string): string => Buffer.from(path).toString().split('/').map(encodeURIComponent).join('/');
  const driver = {
    name: 'NeuralRelay',
    version: packageVersion(),
    rules: rules.map((id) => ({ id, shortDescription: { text: id.replaceAll('_', ' ') } })),
  };
  const results = points.map(({ rule, blocks, subject, title, text, place: { path, line = 1 } }) => ({
    ruleId: rule,
    ruleIndex: rules.indexOf(rule),
    level: blocks ? 'error' : 'warning',
    message: { text: plain(`${title}\n${text}`) },
    locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(path) }, region: { startLine: line } } }],
    partialFingerprints: { 'finding/v1': digest([rule, subject]) },
  }));
  return {
    $schema: 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, invocations: [{ executionSuccessful: isFinished(run.status) }], results }],
  };
}

/** Workflow commands for GitHub Actions, one a line. */
export function annotationsOf({ points }: Posted): string[] {
  const data = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
  const property = (text: string): string => data(printable(text)).replace(/[:,]/g, encodeURIComponent);
  return [true, false].flatMap((level) =>
    points
      .filter(({ blocks }) => blocks === level)
      .slice(0, MOST_ANNOTATIONS)
      .map(({ title, text, place: { path, line = 1 } }) => {
        const properties = `file=${property(path)},line=${line},title=${property(clip(title, 200))}`;
        return `::${level ? 'error' : 'warning'} ${properties}::${data(text || title)}`;
      }),
  );
}

/** For a log that GitHub Actions reads, where a test's name could otherwise pass for a command. */
export function withoutCommands(text: string): string {
  return text.replace(/^(\s*):(?=:)/gm, '$1: ').replaceAll('##[', '## [');
}
