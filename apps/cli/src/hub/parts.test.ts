import { expect, test } from '@jest/globals';
import { Parts } from './parts';

test('a part that fails to close does not keep the others open', async () => {
  const [parts, closed] = [new Parts(), []];
  parts.add({ close: () => closed.push('store') });
  parts.add({ close: () => Promise.reject(new Error('Stuck.')) });

  await expect(parts.close()).rejects.toThrow('Stuck.');
  expect(closed).toEqual(['store']);
});
