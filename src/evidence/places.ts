// Where in the project each observation is, for a reader who has to go there.
import type { Repository } from '../project/git/repository.ts';
import { readPatch } from '../project/hunks.ts';
import {
  type FindingCode,
  type Measurement,
  nameParts,
  type Observation,
  type SourceLine,
} from '../protocol/evidence.ts';
import type { FileChange } from '../protocol/tree.ts';
import { literally } from '../support/text.ts';
import { textReader } from './past/history.ts';
import { mayBeIn } from './sources/declarations.ts';

/** Nobody reads more, and each may cost a call to git. */
const MOST_PLACED = 200;
const MENTION = /(?:\.\/)?([^\s:()'"]{1,300})(?::|", line )(\d+)/g;
/** Their subject is where a fault showed. The message has where it is. */
const TRACEABLE: FindingCode[] = ['test_did_not_load', 'check_failed', 'build_broken'];

export async function withPlaces(
  { tree, observations }: Measurement,
  repository: Repository,
  work: readonly FileChange[],
): Promise<Observation[]> {
  const [read, present] = [textReader(repository), await repository.list(tree)];
  const changes = new Map(work.map((change) => [change.path, change]));
  const isFile = (path: string): boolean => present.has(path) || changes.has(path);

  async function placeOf({ code, subject, files = [], line, message }: Observation): Promise<SourceLine | undefined> {
    const [head = '', ...rest] = subject.split('::');
    const isMeant = (path: string): boolean =>
      TRACEABLE.includes(code) ? isFile(path) : code === 'test_newly_failing' && path === head;
    const [, mentioned, at] = [...message.matchAll(MENTION)].find(([, path = '']) => isMeant(path)) ?? [];
    if (mentioned) return { path: mentioned, line: Number(at) || undefined };
    const path =
      [head, ...files].find(isFile) ??
      (rest.length > 0 ? [...present.keys()].find((one) => mayBeIn(head, one)) : undefined);
    if (path === undefined) return undefined;
    if (line !== undefined) return { path, line };
    const change = changes.get(path);
    if (rest.length > 0) {
      // A test that is gone is shown where it was.
      const texts = await Promise.all([present.get(path), change?.before].map((version) => read(version ?? null)));
      return { path, line: texts.map((text) => lineOfTest(text, rest.join('::'))).find(Boolean) };
    }
    const [patch] = change?.after ? await repository.patch([change], { context: 0 }) : [];
    return { path, line: readPatch(patch?.text ?? '').marks.hunks[0]?.start };
  }

  const wanted = observations.toSorted((a, b) => Number(b.blocking) - Number(a.blocking)).slice(0, MOST_PLACED);
  const places = new Map<Observation, SourceLine | undefined>();
  for (const one of wanted) places.set(one, await placeOf(one));
  return observations.map((one) => (places.get(one) ? { ...one, place: places.get(one) } : one));
}

/** Goes from the suites to the title. A case of a table has no title in the text, and gets the line of what holds it. */
export function lineOfTest(text: string, name: string): number | undefined {
  const lines = text.split('\n');
  const steps = nameParts(name).map((step) => step.replace(/(?<=\w)\[.*\]$/s, ''));
  let found = -1;
  for (const step of steps.flatMap((one) => (/^[\w:./]+$/.test(one) ? one.split(/::|[./]/) : one)).filter(Boolean)) {
    const quoted = new RegExp(
      String.raw`(['"\`])${literally(step)}\1|\b(def|fn|func|fun|void|class|mod) ${literally(step)}\b`,
    );
    const at = lines.findIndex((line, index) => index >= found && quoted.test(line));
    if (at >= 0) found = at;
  }
  return found < 0 ? undefined : found + 1;
}
