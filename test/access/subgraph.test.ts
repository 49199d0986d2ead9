import { graphql } from 'graphql';
import { ROLE, UNLIMITED } from '@tahini/policy';
import { Access, SubgraphSchemas } from '@tahini/subgraph';
import { startGateway } from '../gateway/start';
import { tokenHolder } from './callers';

test('a subgraph answers only for a caller that the gateway has let in, and a field without a rule only to administrators', async () => {
  await using gateway = await startGateway();
  const { application } = gateway;
  const caller = { id: 'ada', roles: [ROLE.administrator] };
  const ask = (contextValue) =>
    graphql({
      schema: application.get(SubgraphSchemas).get('auth'),
      source: '{ roles { id } }',
      contextValue,
    });

  expect((await ask({ caller, rights: UNLIMITED })).errors[0].message).toMatch('needs a login');
  expect((await ask(await application.get(Access).enter(caller))).data.roles).toHaveLength(4);

  const query = async (query, variables) =>
    (await gateway.post('/graphql', { query, variables }, gateway.bearer)).body.data;
  const developer = await tokenHolder({ url: gateway.url, query }, ROLE.developer);
  expect(await developer.refusal('{ pipes { id } }')).toMatch('for administrators only');
  expect((await developer.request('GET', '/api/harbour/berths/a')).status).toBe(403);
});
