// An index request for one analysis and for one study, in a small and in a large repository.
import { join } from 'node:path';
import { analysesPipe, filesPipe, STUDY_SIZE, withSong } from '../connectors/song.mjs';
import { untilIndexed, withHub, writeConfigs } from '../hub.mjs';
import { median, repeat, seconds } from '../measure.mjs';
import { withCommas } from '../report.mjs';

const STUDY_READS = 9;

export async function slices({ folder, rows, samples, report }) {
  for (const size of [2 * STUDY_SIZE, Math.max(rows, 3 * STUDY_SIZE)]) {
    await withSong(size, async (system) => {
      const project = join(folder, String(size));
      writeConfigs(project, [system, analysesPipe, filesPipe]);
      await withHub(project, join(project, '.tahini'), async (hub) => {
        const index = (path) => seconds(() => hub.json(`/index/repository/song${path}`, '{}'));
        await index('');
        await untilIndexed(hub);
        const among = `among ${withCommas(size)}`;
        const ofAnalyses = await repeat(samples, () => index('/study/S0/analysis/A0'));
        report.add(`Index one analysis ${among}`, { tahini: median(ofAnalyses) }, { unit: 'ms' });
        const ofStudies = await repeat(STUDY_READS, () => index('/study/S1'));
        report.add(
          `Index a study of ${withCommas(STUDY_SIZE)} ${among}`,
          { tahini: median(ofStudies) },
          { unit: 'ms' },
        );
        const { dataset } = await hub.query('{ dataset(id: "files") { liveCount versionCount } }');
        report.agree(among, 'the requests', { liveCount: size, versionCount: size + samples });
        report.agree(among, 'Tahini', dataset);
      });
    });
  }
}
