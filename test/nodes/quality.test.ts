import { expect, jest, test } from '@jest/globals';
import quality from '../../plugins/quality';

test('a check of data quality goes on from its stored handle, and counts each entity once', async () => {
  const entities = Array.from({ length: 10 }, (_, n) => ({ _id: `${n}`, 'shop:amount': n - 3, code: n % 8 }));
  let now = 0;
  jest.spyOn(Date, 'now').mockImplementation(() => now);
  const datasets = {
    // So many that `unique` takes several passes.
    describe: async () => ({ end: 9, count: 2_500_000 }),
    async *read(_id, { after = -1 }) {
      for (let offset = after + 1; offset <= 9; offset++) {
        now += 400;
        yield { entities: [entities[offset]], offset };
      }
    },
  };
  const rules = [
    { field: 'amount', min: 0 },
    { field: 'code', unique: true },
  ];
  const [node, context] = [quality.nodes['quality.check'], { datasets, config: { dataset: 'd', rules } }];
  let status = { state: 'running', handle: await node.submit(context) };
  const places = [];
  while (status.state === 'running') {
    places.push(status.handle.after);
    status = await node.status(context, JSON.parse(JSON.stringify(status.handle)));
  }
  expect(places).toEqual([-1, 2, 5, 8, 9, 9, 9, 9]);
  expect(status.error).toBe('"d" fails: amount is at least 0 (3 of 10 fail); code is unique (2 of 10 fail).');
});
