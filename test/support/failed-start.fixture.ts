import { beforeAll, test } from '@jest/globals';
import { launchChromium } from './chromium';
import { serve } from './web-server';

beforeAll(async () => {
  await Promise.all([launchChromium(), serve(() => [])]);
  throw new Error('The hub did not start.');
});

test('is never reached', () => undefined);
