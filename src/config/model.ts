import { CODEX_DEFAULT, type ModelFamily, RUNNER_TRAITS, type RunnerName, type Stage } from '../protocol/plan.ts';
import { UserError } from '../support/errors.ts';
import { expected, oneOf, type Reader, readFlag, valueText } from './readers.ts';
import { didYouMean } from './spelling.ts';

export const DEFAULT_MODEL = 'sonnet';

const ALIASES = ['sonnet', 'opus', 'haiku', 'fable', 'opusplan', 'best', 'default'];
const MODELS = 'sonnet, opus, haiku or a full model id';
const FULL_ID = /^[a-z\d][\w.:/@[\]-]{0,255}$/i;

/** An alias in lower case or a full id as written. `inherit` names no model, so the next default applies. */
export const model: Reader<string> = (value) => {
  const text = valueText(value);
  const word = text.toLowerCase();
  if (word === 'inherit') return undefined;
  if (ALIASES.includes(word.replace(/\[1m\]$/, ''))) return word;

  // The client falls back to another model when it does not know one, so a slip such as "opus-4" must stop here.
  const stem = word.replace(/\[1m\]$/, '').replace(/[\s\d.-]{1,20}$/, '');
  if (FULL_ID.test(text) && /[\d/:-]/.test(text) && !ALIASES.includes(stem)) return text;
  return expected(value, MODELS, didYouMean(stem, ALIASES));
};

/** `--model` is read as an agent's `model` is, except that it must name one. */
export function readModelFlag(text: string): string {
  return readFlag('--model', text, (value) => model(value) ?? value.reject(`--model: expected ${MODELS}.`));
}

export const modelPreference: Reader<string> = (value) => (/^auto$/i.test(valueText(value)) ? 'auto' : model(value));

function isClaudeModel(name: string): boolean {
  return ALIASES.includes(name.replace(/\[1m\]$/, '')) || /claude|anthropic/i.test(name);
}

/**
 * A stage's model on each kind of runner, from those that it and its agent name, in that order. A name that is not
 * plainly Claude's may be a gateway's, so it is kept from Claude Code only where the config gives the stage to Codex.
 */
export function modelsOf(named: readonly string[], configured: RunnerName): Record<ModelFamily, string> {
  return {
    claude: named.find((name) => configured !== 'codex' || isClaudeModel(name)) ?? DEFAULT_MODEL,
    codex: named.find((name) => !isClaudeModel(name)) ?? CODEX_DEFAULT,
  };
}

/** The stages that `start --model` is for: those whose runner knows such a model. */
export function stagesFor(name: string, stages: readonly Stage[]): Stage[] {
  const of = (family: ModelFamily): Stage[] => stages.filter(({ runner }) => RUNNER_TRAITS[runner].family === family);
  const fitting = isClaudeModel(name) || of('codex').length === 0 ? of('claude') : of('codex');
  if (fitting.length > 0) return fitting;
  throw new UserError(`--model: no stage of this pipeline has a runner that can use ${name}. Leave it out.`);
}

export const effort = oneOf(['low', 'medium', 'high', 'xhigh', 'max']);
