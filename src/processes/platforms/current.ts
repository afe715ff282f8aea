import { linux } from './linux.ts';
import { macos } from './macos.ts';
import type { Platform } from './platform.ts';
import { unix } from './unix.ts';
import { windows } from './windows.ts';

const byName: Partial<Record<NodeJS.Platform, Platform>> = { linux, android: linux, darwin: macos, win32: windows };

export const platform: Platform = byName[process.platform] ?? unix;

// Windows spells it "Path". Only `process.env` itself takes either spelling, so a copy of it would have no PATH.
const { PATH } = process.env;
if (PATH !== undefined && !Object.keys(process.env).includes('PATH')) {
  delete process.env.PATH;
  process.env.PATH = PATH;
}
