// A stand-in for two SONG servers, with the four requests that indexing makes.
//
//   node song.mjs [PORT]
//
// It serves data/north.json under /north and data/south.json under /south, and reads them anew for each request.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';

const refusal = (status, errorId, message) => [status, { errorId, httpStatusCode: status, message }];

/** Gives the status and the body for a path under a repository that has these analyses. */
export function answer(analyses, path, query) {
  const [root, study, kind, last] = path.split('/').filter(Boolean).map(decodeURIComponent);
  if (root === 'studies' && study === 'all' && !kind)
    return [200, [...new Set(analyses.map(({ studyId }) => studyId))]];
  if (root !== 'studies' || kind !== 'analysis') return refusal(404, 'not.found', 'Nothing is here.');
  const own = analyses.filter(({ studyId }) => studyId === study);
  if (own.length === 0) return refusal(404, 'study.id.does.not.exist', `There is no study ${study}.`);

  if (last && last !== 'paginated') {
    const analysis = analyses.find(({ analysisId }) => analysisId === last);
    if (!analysis) return refusal(404, 'analysis.id.not.found', `There is no analysis ${last}.`);
    if (analysis.studyId === study) return [200, analysis];
    return refusal(400, 'entity.not.related.to.study', `The analysis ${last} is not in ${study}.`);
  }
  const states = (query.get('analysisStates') ?? 'PUBLISHED').split(',');
  const all = own
    .filter(({ analysisState }) => states.includes(analysisState))
    .sort((a, b) => (a.analysisId < b.analysisId ? -1 : 1));
  if (!last) return [200, all];
  const offset = Number(query.get('offset') ?? 0);
  const page = all.slice(offset, offset + Number(query.get('limit') ?? 100));
  return [200, { analyses: page, totalAnalyses: all.length, currentTotalAnalyses: page.length }];
}

async function reply({ url }) {
  const { pathname, searchParams } = new URL(url, 'http://127.0.0.1');
  const [, repository, path] = /^\/(north|south)(\/.*)$/.exec(pathname) ?? [];
  if (!repository) return refusal(404, 'not.found', 'The repositories are under /north and /south.');
  const analyses = JSON.parse(await readFile(new URL(`data/${repository}.json`, import.meta.url), 'utf8'));
  return answer(analyses, path, searchParams);
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const server = createServer(async (request, response) => {
    const [status, body] = await reply(request).catch((error) =>
      refusal(500, 'unknown.error', error.message),
    );
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  }).listen(Number(process.argv[2] ?? 8089), '127.0.0.1', () =>
    console.log(`The repositories are at http://127.0.0.1:${server.address().port}/north and /south`),
  );
}
