import type { Catalog } from '@tahini/config';
import { Problem } from '@tahini/problem';
import { z } from '@tahini/sdk';
import type { IndexRequest } from './index-requests';
import { repositoryOf } from './repository';

const id = z.string('is missing, or is not text').trim().min(1, 'is empty');
// Maestro takes a blank id for none.
const optionalId = z
  .string('is not text')
  .trim()
  .nullish()
  .transform((text) => text || undefined);
const flag = z.boolean('is neither true nor false').nullish();

const indexRequest = z.object({
  repositoryCode: id,
  studyId: optionalId,
  analysisId: optionalId,
  removeAnalysis: flag,
  remove: flag,
});
const analysisChange = z.object({ songServerId: id, studyId: id, analysisId: id, state: id });

const unreadable = (problem: string): Problem => new Problem('invalid-message', { problem });

function parse<Shape extends z.ZodType>(bytes: Buffer | null, shape: Shape): z.output<Shape> {
  let json: { value?: unknown } | null;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes ?? undefined)) as typeof json;
  } catch {
    throw unreadable('The message is not JSON.');
  }
  // Maestro's manual wraps each message, and its code does not.
  const { data, error } = shape.safeParse(typeof json?.value === 'object' ? json.value : json);
  if (!error) return data;
  const { path, message } = error.issues[0]!;
  throw unreadable(path.length > 0 ? `"${path.join('.')}" ${message}.` : 'The message is not a JSON object.');
}

export function readIndexRequest(bytes: Buffer | null): IndexRequest {
  const { repositoryCode, studyId, analysisId, removeAnalysis, remove } = parse(bytes, indexRequest);
  const removes = removeAnalysis ?? remove ?? false;
  if (analysisId !== undefined && studyId === undefined) throw unreadable('"analysisId" needs a "studyId".');
  if (removes && analysisId === undefined)
    throw unreadable('Only an analysis can be removed, and "analysisId" is missing.');
  return { repository: repositoryCode, study: studyId, analysis: analysisId, removes };
}

/** The analysis in the message is not used: a replayed message would bring old data back. */
export function readAnalysisChange(bytes: Buffer | null, catalog: Catalog): IndexRequest {
  const { songServerId, studyId, analysisId, state } = parse(bytes, analysisChange);
  const isIndexable = repositoryOf(catalog, songServerId).readers.some(
    // A pipe that cannot run must fail the request, and remove nothing.
    ({ plan }) => !plan || (plan.source.options.states as string[]).includes(state.toUpperCase()),
  );
  return { repository: songServerId, study: studyId, analysis: analysisId, removes: !isIndexable };
}
