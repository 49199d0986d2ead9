import { z } from 'zod';
import type { Operations } from './operation';

const result = z.object({
  indexName: z.string().describe('The index or dataset where a branch of pipes ends, or `ALL`.'),
  successful: z.boolean(),
  failureData: z.object({
    failingIds: z
      .record(z.string(), z.array(z.string()))
      .describe('Under `repoCode`, `studyId` or `analysisId`.'),
  }),
});
const documents = z.array(z.record(z.string(), z.unknown()));
const failures = 'After a failure the same body comes with 404 or 502, and the header X-Failure-Reason.';

/** Maestro's routes, which are not under /api. */
export const indexOperations: Operations = {
  'POST /index/repository/{repository}': {
    summary: `Indexes a SONG repository, and answers when that is done. ${failures}`,
    status: 201,
    gives: z.record(z.string(), result),
  },
  'POST /index/repository/{repository}/study/{study},/index/repository/{repository}/study/{study}/analysis/{analysis}':
    {
      summary: `Indexes a study or an analysis, and answers when that is done. ${failures}`,
      status: 201,
      gives: z.array(result),
    },
  'DELETE /index/repository/{repository}/study/{study}/analysis/{analysis}': {
    summary: `Removes an analysis, without asking SONG. ${failures}`,
    gives: z.array(result),
  },
  'POST /convert': {
    summary: 'Gives the file documents of each analysis, by its id. Stores nothing.',
    status: 201,
    body: z.object({ repoCode: z.string(), analyses: documents }),
    gives: z.record(z.string(), documents),
  },
};
