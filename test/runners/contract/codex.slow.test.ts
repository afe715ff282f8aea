import { describe } from 'vitest';
import { LACKS_CODEX } from '../../support/sealed-codex.ts';
import { codexHarness } from '../codex/harness.ts';
import { keepsTheContract } from './suite.ts';

describe.skipIf(LACKS_CODEX)('the codex runner', () => {
  keepsTheContract(codexHarness());
});
