import { once } from 'node:events';
import { createServer } from 'node:http';

export const STUDY_SIZE = 1000;

const analysisOf = (n, revision) => ({
  analysisId: `A${n}`,
  studyId: `S${Math.floor(n / STUDY_SIZE)}`,
  analysisState: 'PUBLISHED',
  analysisType: { name: 'reads', version: 1 },
  updatedAt: '2025-02-10T09:30:00.25',
  experiment: { platform: 'ILLUMINA', revision },
  samples: [{ sampleId: `SA${n}`, specimen: { specimenId: `SP${n}` }, donor: { donorId: `DO${n}` } }],
  files: [{ objectId: `F${n}`, fileName: `${n}.bam`, fileSize: n, fileType: 'BAM', fileAccess: 'open' }],
});

/** Runs `work` on a system whose SONG makes up so many analyses. One that is asked for alone has always changed. */
export async function withSong(size, work) {
  let revision = 0;
  function answer({ pathname, searchParams }) {
    const [, , study, , last] = pathname.split('/');
    if (study === 'all') return Array.from({ length: Math.ceil(size / STUDY_SIZE) }, (_, n) => `S${n}`);
    if (last !== 'paginated') return analysisOf(Number(last.slice(1)), ++revision);
    const first = STUDY_SIZE * Number(study.slice(1));
    const totalAnalyses = Math.min(STUDY_SIZE, size - first);
    const [offset, limit] = ['offset', 'limit'].map((name) => Number(searchParams.get(name)));
    const length = Math.min(limit, totalAnalyses - offset);
    return { analyses: Array.from({ length }, (_, n) => analysisOf(first + offset + n, 0)), totalAnalyses };
  }
  const server = createServer(({ url }, response) =>
    response.end(JSON.stringify(answer(new URL(url, 'http://127.0.0.1')))),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    await work({ _id: 'song', type: 'system:song', url: `http://127.0.0.1:${server.address().port}` });
  } finally {
    server.close().closeAllConnections();
  }
}

export const analysesPipe = {
  _id: 'analyses',
  type: 'pipe',
  source: { type: 'song', system: 'song', page_size: 100 },
  pump: { mode: 'manual' },
};
export const filesPipe = {
  _id: 'files',
  type: 'pipe',
  source: { type: 'dataset', dataset: 'analyses' },
  transform: { type: 'song_documents', shape: 'file' },
};

export default async function ({ sizes, measure }) {
  for (const size of sizes) {
    await withSong(size, async (system) => {
      const configs = [system, analysesPipe, filesPipe];
      await measure('`song` source, pages of 100', size, { configs, pipe: 'analyses' });
      await measure('`song_documents` transform', size, { configs, before: ['analyses'], pipe: 'files' });
    });
  }
}
