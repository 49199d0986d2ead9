import type { Browser } from 'playwright-core';
import { findOrInstall, type Program } from '@tahini/launcher';
import { atFileEnd } from './file-end';

const program: Program = {
  title: 'Chromium',
  // The headless shell has no windows of its own to draw, and so is the quickest.
  commands: ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome', 'Google Chrome'],
  folders: ['/Applications/Google Chrome.app/Contents/MacOS'],
  accepts: (version) => /Chrom(e|ium)\b.* \d+\./.test(version),
  packages: { apt: 'chromium-headless-shell', brew: '--cask google-chrome' },
  otherwise: 'Or set TAHINI_CHROMIUM to the path of Chromium or Chrome.',
};

export async function findChromium(): Promise<string> {
  return process.env.TAHINI_CHROMIUM || findOrInstall(program, console.error);
}

/** A headless browser with an empty profile, which contacts nothing by itself. Give `isTimed` to measure a page. */
export async function launchChromium({ isTimed = false } = {}): Promise<Browser> {
  // Loaded here because it is large, and most tests that import this library need no browser.
  const { chromium } = await import('playwright-core');
  const launching = chromium.launch({
    executablePath: await findChromium(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      // A test's page lives too short a time for optimized code to earn back what it costs to make.
      ...(isTimed ? [] : ['--js-flags=--max-lazy --no-opt --no-maglev']),
    ],
  });
  atFileEnd(async () => (await launching).close());
  return launching;
}
