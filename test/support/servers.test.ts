import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { Redis } from 'ioredis';
import pg from 'pg';
import { findChromium } from './chromium';
import { createDatabase, INSTALL_MS, launchChromium, redisUrl } from './index';

async function query(url, statement) {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(statement).finally(() => client.end());
}

test('each database is empty, and gone at the end of its block', async () => {
  await using first = await createDatabase();
  await query(first.url, 'create table boat ()');
  let url;
  {
    await using second = await createDatabase();
    url = second.url;
    await expect(query(url, 'table boat')).rejects.toThrow('relation "boat" does not exist');
  }
  await expect(query(url, 'select')).rejects.toThrow(/database .* does not exist/);
});

test('Redis answers', async () => {
  const redis = new Redis(redisUrl());
  expect(await redis.ping().finally(() => redis.disconnect())).toBe('PONG');
});

test('Chromium runs a page, and closes at the end of its block', async () => {
  let launched;
  {
    await using browser = await launchChromium();
    launched = browser;
    const page = await browser.newPage();
    await page.setContent('<button onclick="this.textContent = 6 * 7">Ask</button>');
    await page.click('button');
    expect(await page.textContent('button')).toBe('42');
  }
  expect(launched.isConnected()).toBe(false);
});

test(
  'Jest ends when a set-up fails with a browser and a server open',
  async () => {
    await findChromium();
    const jest = ['--experimental-vm-modules', 'node_modules/jest/bin/jest.js', '-i', '--roots=test/support'];
    const options = ['--testMatch=**/failed-start.fixture.ts', '--globalSetup=', '--globalTeardown='];
    const run = promisify(execFile)(process.execPath, [...jest, ...options], { timeout: 40_000 });
    await expect(run).rejects.toMatchObject({
      code: 1,
      killed: false,
      stderr: expect.stringContaining('The hub did not start.'),
    });
  },
  INSTALL_MS,
);
