// Whether a task needs the conversation to be understood. A wrong yes costs one request, and the user still reads the
// result. A wrong no pays for a whole run on words that its agents cannot follow. So a doubt counts as yes.

const SAID =
  'agreed?|decided|discuss(?:ed|ing)|talk(?:ed|ing)|said|described|outlined|proposed|suggested|recommended|mentioned|listed|planned|designed|sketched|drafted|found|identified|settled|chose|picked|pasted|showed|shown|asked|wrote|spotted|flagged|came up|went (?:over|through|with)|worked out|figured out|laid out|pointed out|landed on|ruled out';
const IDEA =
  '(?:plan|approach|proposal|suggestion|recommendation|idea|option|alternative|design|solution|fix|change|finding|step|point|item|spec)(?:e?s)?';
const POINTER = '(?:it|this|that|these|those|them|both|the same|the rest|everything)';
const ENDS = String.raw`(?=\s*(?:$|[.,;:!?]\s|[.!?]$|(?:please|now|too|then|but|and|first)\b))`;

const REFERENCES = [
  String.raw`\b(?:we|you|I)(?:'ve|'d|'re| have| had| were)?(?: (?:just|already|both|been))* (?:${SAID})\b`,
  String.raw`\bas (?:(?:just|previously) )?(?:${SAID}|above|before)\b(?! (?:in|by|at|on) )`,
  String.raw`\b(?:the|previously|just) (?:agreed|discussed|proposed|suggested|aforementioned)\b`,
  String.raw`\b(?:our|this|the) (?:conversation|discussion|chat)${ENDS}|\b(?:per|from|in|on) (?:our|this) (?:conversation|discussion|chat|session|thread)\b`,
  String.raw`\b(?:your|our|that|those|this|these) (?:\S+ )?${IDEA}${ENDS}|\byour (?:\S+ )?${IDEA}\b`,
  String.raw`\bthe (?:above|former|latter|plan|proposal)${ENDS}|\b(?:the|see|from) above\b|\b(?:above|earlier)${ENDS}`,
  String.raw`\b(?:option|approach|alternative|plan|proposal|step|phase|item|point|finding)s? #?(?:\d|[a-d]\b(?! \w)|one\b|two\b|three\b)`,
  String.raw`\bthe (?:first|second|third|last|other|simpler) (?:one\b|${IDEA}${ENDS})`,
  // A pointer with nothing before it to point at.
  String.raw`^(?:(?:ok(?:ay)?|yes|now|please|just|let's|go ahead and)\W+)*(?:\w+ (?:(?:with|for|on|up|all|of) )*)?${POINTER}\b(?![-:]| (?:the|so that|\w+:))`,
  String.raw`^(?:ok(?:ay)?|yes|yep|sure|sounds good|lgtm|go ahead|go on|proceed|continue|same)${ENDS}|^(?:go|same as .*)$`,
].map((pattern) => new RegExp(pattern, 'i'));

/** What Claude Code leaves in a prompt in place of a pasted image. */
export const IMAGE_LABEL = /\[Image #(\d+)\]/g;

/** The words that point outside the task, if there are any. */
export function referenceIn(task: string): string | undefined {
  // Code and quotations are what a task is about, and point nowhere.
  const prose = task
    .replace(/```[^]*?```|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”/g, 'X')
    .replaceAll('’', "'")
    .replace(/\s+/g, ' ')
    .trim();
  return task.match(IMAGE_LABEL)?.[0] ?? REFERENCES.map((pattern) => pattern.exec(prose)?.[0]).find(Boolean);
}
