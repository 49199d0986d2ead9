import { expect, test } from '@jest/globals';
import { dataset, eventually, pipe, receiver } from '@tahini/testing';

const WHY = `query ($id: ID!) {
  whyMerged(pipeId: "all", entityId: $id) {
    datasetId entityId offset link { otherDatasetId otherEntityId expression otherExpression value }
  }
}`;
const source = {
  type: 'merge',
  datasets: ['a a', 'b b', 'c c'],
  equality_sets: [
    ['a.code', 'c.code'],
    ['c.mail', ['lower', 'b.mail']],
  ],
  identity: 'first',
};

export function mergeServedSuite(getHub) {
  test('a running hub merges by itself, tells why, and passes completeness on', async () => {
    const out = pipe('out', dataset('all', { completeness: true }), { sink: { dataset: 'complete' } });
    const hub = getHub();
    await hub.request('POST', '/api/pipes', [
      ...['a', 'b', 'c'].map((id) => receiver(id)),
      pipe('all', source),
      out,
    ]);
    const post = (id, entities, completeness) =>
      fetch(`${hub.url}/api/receivers/${id}/entities`, {
        method: 'POST',
        headers: {
          authorization: `Bearer ${hub.token}`,
          'content-type': 'application/json',
          'x-dataset-completeness': completeness,
        },
        body: JSON.stringify(entities),
      });
    await post('a', [{ _id: 'a1', code: '~:code:1' }], '1');
    await post('b', [{ _id: 'b1', mail: ['Y', 'X'] }], '1');
    await post('c', [{ _id: 'c1', code: '~:code:1', mail: 'x' }], '1');

    await eventually(async () =>
      expect(await hub.live('all')).toMatchObject([{ $ids: ['~:a1', '~:b1', '~:c1'] }]),
    );
    expect((await hub.query(WHY, { id: 'a1' })).whyMerged).toEqual([
      { datasetId: 'a', entityId: 'a1', offset: 0, link: null },
      {
        datasetId: 'c',
        entityId: 'c1',
        offset: 0,
        link: {
          otherDatasetId: 'a',
          otherEntityId: 'a1',
          expression: 'c.code',
          otherExpression: 'a.code',
          value: '"~:code:1"',
        },
      },
      {
        datasetId: 'b',
        entityId: 'b1',
        offset: 0,
        link: {
          otherDatasetId: 'c',
          otherEntityId: 'c1',
          expression: '["lower","b.mail"]',
          otherExpression: 'c.mail',
          value: '"x"',
        },
      },
    ]);
    await expect(hub.query(WHY, { id: 'b1' })).rejects.toThrow('no live entity "b1"');
    expect((await hub.query('{ pipe(id: "all") { sourceDatasetIds } }')).pipe.sourceDatasetIds).toEqual([
      'a',
      'b',
      'c',
    ]);
    expect(await hub.live('complete')).toEqual([]);

    expect((await post('a', [], 'soon')).status).toBe(400);
    for (const id of ['a', 'b', 'c']) await post(id, [], '4000000000000000');

    await eventually(async () => expect(await hub.live('complete')).toHaveLength(1));
    const { headers } = await hub.request('GET', '/api/datasets/all/entities');
    expect(headers.get('x-dataset-completeness')).toBe('4000000000000000');
  });
}
