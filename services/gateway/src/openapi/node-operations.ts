import { bytes, flag, type Operations } from './operation';

export const nodeOperations: Operations = {
  'GET /results/{id}': {
    summary: "What a plugin's node has written, as a file. A table comes as CSV.",
    query: { exact: flag('A table as JSON Lines, with transit types.') },
    gives: { '*/*': bytes },
  },
  'POST /callbacks/{task}/{signature}': {
    summary: "Makes the hub ask for a long task's status at once. The body is not read.",
    gives: {},
    status: 204,
    isPublic: true,
  },
};
