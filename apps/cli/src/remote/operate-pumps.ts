import { Problem } from '@tahini/problem';
import type { ServiceApi } from './service-api';

const PUMPS_AT_A_TIME = 500;
const MUTATION = `mutation ($operation: PumpOperation!, $pipeIds: [ID!]!) {
  operatePumps(operation: $operation, pipeIds: $pipeIds) { message }
}`;

interface Answer {
  data?: { operatePumps: { message: string }[] } | null;
  errors?: { message: string }[];
}

/** For a Tahini hub. The service API would take a request for each. */
export async function operatePumps(
  hub: ServiceApi,
  operation: 'STOP' | 'ENABLE',
  ids: readonly string[],
): Promise<void> {
  for (let start = 0; start < ids.length; start += PUMPS_AT_A_TIME) {
    const variables = { operation, pipeIds: ids.slice(start, start + PUMPS_AT_A_TIME) };
    const { body } = await hub.send('POST', '../graphql', {
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ query: MUTATION, variables }),
    });
    const { data, errors } = (await body.json()) as Answer;
    const [refusal] = errors ?? data!.operatePumps;
    if (refusal)
      throw new Problem('refused', {
        problem: `${hub.url} did not ${operation.toLowerCase()} a pump: ${refusal.message}`,
      });
  }
}
