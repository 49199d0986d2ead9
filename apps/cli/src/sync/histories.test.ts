import { expect, test } from '@jest/globals';
import { Problem } from '@tahini/problem';
import { readHistories } from './histories';

const pipes = Array.from({ length: 500 }, (_, n) => ({ kind: 'pipe', id: `pipe-${n}` }));
const entryOf = ({ kind, id }) => ({ _id: id, _change: { kind, text: id } });

test.each([
  ['short histories', 0, true, 4],
  ['a history that crowds others out', 1000, true, 160],
  ['a hub that takes one id at a time', 0, false, 504],
])('each config gets its own changes, with %s', async (_, edits, takesSeveral, mostRequests) => {
  const history = [...Array(edits).fill(pipes[0]), { kind: 'variable', id: 'pipe-1' }, ...pipes].map(entryOf);
  let requests = 0;
  async function text(_route, { query: { entity_id: id, entity_ids: ids = id, limit } }) {
    requests++;
    if (!id && !takesSeveral) throw new Problem('refused', { kind: 'invalid', problem: 'No.' });
    const wanted = new Set(ids.split('/'));
    return JSON.stringify(history.filter(({ _id }) => wanted.has(_id)).slice(0, limit));
  }

  const changesOf = await readHistories({ text } as never, pipes);

  expect(pipes.slice(1).map(changesOf)).toEqual(pipes.slice(1).map((each) => [entryOf(each)._change]));
  expect(requests).toBeLessThanOrEqual(mostRequests);
});
