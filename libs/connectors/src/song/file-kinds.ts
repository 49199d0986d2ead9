import type { SongFile } from './analysis';

const PACKED = /\.(gz|zip|b2zip)$/;
const NOT_DATA = new Set(['xml', 'bai', 'crai', 'tbi', 'idx', 'tcg']);
const INDEX_SUFFIXES = new Map([
  ['bam', ['bai']],
  ['cram', ['crai']],
  ['vcf', ['tbi', 'idx', 'tcg']],
]);

export const suffixOf = (name: string): string => /\.([^.]*)$/.exec(name)?.[1] ?? '';

/** It comes from the name, never from `fileType`. */
const kindOf = ({ fileName }: SongFile): string => suffixOf(fileName.toLowerCase().replace(PACKED, ''));

/** The data files among those of one analysis, each with its index file. */
export function dataFilesOf(files: readonly SongFile[]): { file: SongFile; index?: SongFile }[] {
  const byName = new Map<string, SongFile>();
  for (const file of files) {
    // Of names that differ only in letter case, the exact one counts.
    const stem = file.fileName.replace(/\.[^.]*$/, '');
    byName.set(`exact ${stem}.${suffixOf(file.fileName).toLowerCase()}`, file);
    byName.set(`any ${file.fileName.toLowerCase()}`, file);
  }
  const named = (name: string, suffix: string): SongFile | undefined =>
    byName.get(`exact ${name}.${suffix}`) ?? byName.get(`any ${name.toLowerCase()}.${suffix}`);
  return files
    .filter((file) => !NOT_DATA.has(kindOf(file)))
    .map((file) => ({
      file,
      index: INDEX_SUFFIXES.get(kindOf(file))
        ?.map((suffix) => named(file.fileName, suffix))
        .find(Boolean),
    }));
}
