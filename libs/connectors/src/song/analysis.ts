import { type Dict, isDict, type Value } from '@tahini/entity';
import { Problem, z } from '@tahini/sdk';

export interface SongFile extends Dict {
  objectId: string;
  fileName: string;
}

export interface SongSample extends Dict {
  sampleId: string;
  specimen: Dict & { specimenId: string };
  donor: Dict & { donorId: string };
}

/** An analysis as SONG gives it, with what documents cannot do without. */
export type Analysis = Dict & {
  analysisId: string;
  studyId: string;
  files?: SongFile[] | null;
  samples?: SongSample[] | null;
};

const TIME = /^(\d{4}-\d\d-\d\dT\d\d:\d\d)(?:(:\d\d)(?:\.(\d{1,3})\d*)?)?(Z|[-+]\d\d:\d\d)?$/;

/** SONG's times have no zone and mean UTC, and it leaves out seconds that are zero. NaN for what is no time. */
export function millisecondsOf(time: Value | undefined): number | null {
  if (time === undefined || time === null || typeof time === 'number') return time ?? null;
  const [, start, seconds = ':00', fraction = '', zone = 'Z'] =
    (typeof time === 'string' && TIME.exec(time)) || [];
  return start ? Date.parse(`${start}${seconds}.${fraction.padEnd(3, '0')}${zone}`) : NaN;
}

const id = z.string('is missing, or is not text').min(1, 'is empty').max(500, 'is over 500 characters');
const time = z
  .custom<Value>((value) => !Number.isNaN(millisecondsOf(value as Value)), 'is not a time')
  .optional();
const part = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> =>
  z.object(shape, 'is missing, or is not an object');
const listOf = (item: z.ZodType): z.ZodType => z.array(item, 'is not a list').nullish();

const essentials = z.object({
  analysisId: id,
  studyId: id,
  updatedAt: time,
  publishedAt: time,
  firstPublishedAt: time,
  files: listOf(part({ objectId: id, fileName: z.string('is missing, or is not text') })),
  samples: listOf(part({ sampleId: id, specimen: part({ specimenId: id }), donor: part({ donorId: id }) })),
});

export const idIn = (analysis: Value): string | undefined =>
  isDict(analysis) ? id.safeParse(analysis.analysisId).data : undefined;

export function checkedAnalysis(analysis: Value): Analysis {
  const [issue] = essentials.safeParse(analysis).error?.issues ?? [];
  if (!issue) return analysis as Analysis;
  const name = idIn(analysis);
  throw new Problem('invalid-analysis', {
    problem:
      issue.path.length === 0
        ? 'An analysis is not an object.'
        : `In ${name ? `the analysis ${JSON.stringify(name)}` : 'an analysis'}, "${issue.path.join('.')}" ${issue.message}.`,
  });
}
