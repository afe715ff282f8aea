import type { FilePatch } from '../workspace/git/repository.ts';
import { fenced, labelled, section } from './markup.ts';

const DIFF_BUDGET_BYTES = 40_000;

const GENERATED = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.lockb?)$|\.(min\.(js|css)|map)$/;
const LIKELY_SECRET =
  /(^|\/)(\.env(\.(?!example|sample|template)[^/]+)?|\.npmrc|\.netrc|id_(rsa|dsa|ecdsa|ed25519)|credentials(\.json)?|secrets?\.(json|ya?ml|toml))$|\.(pem|key|p12|pfx|jks)$/i;

/** The agents' change, as far as the budget goes. What is left out is named, so that the agent can read it. */
export function changeSection(title: string, patches: readonly FilePatch[]): string {
  const withheld = (patch: FilePatch): boolean =>
    patch.binary || patch.path.startsWith('../') || GENERATED.test(patch.path) || LIKELY_SECRET.test(patch.path);
  const fits = new Set<FilePatch>();
  let room = DIFF_BUDGET_BYTES;
  // Smallest first, so that one huge file does not push out all the others.
  for (const patch of patches.filter((one) => !withheld(one)).toSorted((a, b) => a.text.length - b.text.length)) {
    room -= patch.text.length + patch.path.length;
    if (room >= 0) fits.add(patch);
  }
  const shown = patches.filter((patch) => fits.has(patch)).map((patch) => `=== ${patch.path}\n${patch.text.trimEnd()}`);
  const others = patches
    .filter((patch) => !fits.has(patch))
    .map((patch) => `${patch.path} (+${patch.added} -${patch.removed})`);
  const listed = others.length > 50 ? [...others.slice(0, 50), `and ${others.length - 50} more`] : others;
  return section(
    title,
    shown.length > 0 && fenced(shown.join('\n'), 'diff'),
    labelled('Also changed, not shown', listed),
  );
}
