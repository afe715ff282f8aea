import { linux } from './linux.ts';
import type { Platform } from './platform.ts';
import { unix } from './unix.ts';
import { windows } from './windows.ts';

const byName: Partial<Record<NodeJS.Platform, Platform>> = { linux, android: linux, win32: windows };

export const platform: Platform = byName[process.platform] ?? unix;
