import { expected, oneOf, type Reader, textOf } from './readers.ts';
import { didYouMean } from './spelling.ts';

export const DEFAULT_MODEL = 'sonnet';

const ALIASES = ['sonnet', 'opus', 'haiku', 'fable', 'opusplan', 'best', 'default'];
const FULL_ID = /^[a-z\d][\w.:/@[\]-]{0,255}$/i;

/** An alias in lower case or a full id as written. `inherit` names no model, so the next default applies. */
export const model: Reader<string> = (value) => {
  const text = textOf(value);
  const word = text.toLowerCase();
  if (word === 'inherit') return undefined;
  if (ALIASES.includes(word.replace(/\[1m\]$/, ''))) return word;

  // The client falls back to another model when it does not know one, so a slip such as "opus-4" must stop here.
  const stem = word.replace(/\[1m\]$/, '').replace(/[\s\d.-]{1,20}$/, '');
  if (FULL_ID.test(text) && /[\d/:-]/.test(text) && !ALIASES.includes(stem)) return text;
  return expected(value, 'sonnet, opus, haiku or a full model id', didYouMean(stem, ALIASES));
};

export const modelPreference: Reader<string> = (value) => (/^auto$/i.test(textOf(value)) ? 'auto' : model(value));

export const effort = oneOf(['low', 'medium', 'high', 'xhigh', 'max']);
