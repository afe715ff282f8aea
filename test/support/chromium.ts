import { type Browser, chromium } from 'playwright-core';
import which from 'which';

/** Without these, Chromium calls its maker's hosts as it starts. */
const OFFLINE = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({ executablePath: which.sync('chromium'), args: [...OFFLINE, '--disable-gpu'] });
}
