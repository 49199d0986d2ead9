import { serve } from '@tahini/testing';

// The example is no project of the workspace, so it is loaded by its address.
const { answer } = await import(new URL('../../examples/genomics/song.mjs', import.meta.url).href);

/**
 * The example's stand-in for SONG, over lists of analyses that a test may change, each under its own path. `trouble`
 * sees each request first, and may give a status to answer with.
 */
export async function serveSong(repositories) {
  const song = await serve(async ({ url, response }) => {
    const [, code, path] = /^\/(\w+)(.*)$/.exec(url.pathname);
    const forced = await song.trouble?.(`${code}${path}`, url.searchParams);
    const [status, body] = forced
      ? [forced, { message: 'Out of order' }]
      : answer(repositories[code], path, url.searchParams);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  return song;
}

export const file = (objectId, fileName = `${objectId}.bam`, more = {}) => ({ objectId, fileName, ...more });

export const sample = (n, specimen = n, donor = specimen) => ({
  sampleId: `SA${n}`,
  specimen: { specimenId: `SP${specimen}` },
  donor: { donorId: `DO${donor}` },
});

export const analysis = (analysisId, studyId, more = {}) => ({
  analysisId,
  studyId,
  analysisState: 'PUBLISHED',
  analysisType: { name: 'reads', version: 1 },
  files: [file(`${analysisId}f`)],
  samples: [sample(analysisId)],
  ...more,
});
