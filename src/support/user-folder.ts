import { join } from 'node:path';
import envPaths from 'env-paths';

/** A path in the folder where this system keeps a user's data for NeuralRelay. Nothing is made. */
export function userFolder(...segments: string[]): string {
  return join(envPaths('neuralrelay', { suffix: '' }).data, ...segments);
}
