import { UserError } from '../support/errors.ts';
import { model } from './model.ts';

/** `--model` is read as an agent's `model` is, except that it must name one. */
export function readModelFlag(text: string): string {
  const reject = (message: string): never => {
    throw new UserError(message);
  };
  const named = model({ kind: 'text', text: text.trim(), quoted: false, label: '--model', line: 0, reject });
  return named ?? reject('--model: expected sonnet, opus, haiku or a full model id.');
}
