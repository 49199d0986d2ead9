import {
  Bytes,
  Datetime,
  decode,
  type Dict,
  type Entity,
  getField,
  isDict,
  isNumeric,
  setField,
  type Value,
} from '@tahini/entity';
import { Problem } from '@tahini/sdk';
import { textOfPieces } from '../jinja/compile';
import type { Maybe } from '../jinja/values';
import { placeOf } from '../url/address';
import type { Answer } from '../url/answer';
import { caselessDict, type Layer, type Operation } from './operation';
import { lacksValues } from './target';

export const replyProblem = ({ url }: Answer, code: string, problem: string, remedy?: string): Problem =>
  new Problem(code, { at: { file: placeOf(url) }, problem, remedy });

export const mediaTypeOf = (answer: Answer): string =>
  (answer.header('content-type') ?? '').split(';')[0]!.trim().toLowerCase();

export const charsetOf = (answer: Answer): string =>
  /charset="?([\w-]+)/i.exec(answer.header('content-type') ?? '')?.[1]?.toLowerCase() ?? 'utf-8';

/** JSON as its value, text as text, and anything else as bytes. No body gives undefined. */
export function contentOf(answer: Answer, bytes: Uint8Array, isJson: boolean): Maybe {
  if (bytes.length === 0) return undefined;
  let text;
  try {
    const decoder = new TextDecoder(charsetOf(answer), { fatal: true });
    // Unless it streams, Node reads windows-1252 as Latin-1, and € becomes a control character.
    text = decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    if (!isJson) return Bytes.of(bytes);
    throw replyProblem(
      answer,
      'wrong-encoding',
      `The response is not valid ${charsetOf(answer)}.`,
      'Have the server name its charset.',
    );
  }
  try {
    return isJson ? decode(text) : text;
  } catch (error) {
    // An error page often keeps the Content-Type of the route.
    if (!answer.isOk) return text;
    if (!(error instanceof Problem)) throw error;
    throw replyProblem(
      answer,
      error.code,
      `The response cannot be read. ${error.problem} It starts “${answer.quote(text)}”.`,
    );
  }
}

/** A key that has the dots in it wins over the path. */
export function payloadIn(body: Maybe, path: string): Maybe {
  const field = (value: Maybe, key: string): Maybe => (isDict(value) ? getField(value, key) : undefined);
  const whole = field(body, path);
  return whole === undefined ? path.split('.').reduce(field, body) : whole;
}

export const itemsIn = (payload: Maybe): Value[] =>
  Array.isArray(payload) ? payload : payload == null ? [] : [payload];

/** The URLs of a Link header (RFC 8288), by their relation. */
function linksIn(header: string): Dict {
  const links = Array.from(header.matchAll(/<([^<>]*)>((?:"[^"]*"|[^<"])*)/g), ([, url, parameters]) => {
    const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/i.exec(parameters!) ?? [];
    return (quoted ?? bare ?? '')
      .toLowerCase()
      .split(' ')
      .map((relation) => [relation, url!] as const);
  });
  return Object.fromEntries(links.flat());
}

export function headersVariable(answer: Answer): Dict {
  const headers = Object.keys(answer.headers).map(
    (name) => [name, name === 'link' ? linksIn(answer.header(name)!) : answer.header(name)!] as const,
  );
  return caselessDict(Object.fromEntries(headers));
}

/** The fields that the config asks for on the response itself. */
export function responseFields(answer: Answer, { options }: Operation, hasContentType = false): Dict {
  const fields: Dict = hasContentType ? { 'content-type': answer.header('content-type') ?? null } : {};
  if (options.response_status_property) setField(fields, options.response_status_property, answer.status);
  if (options.response_headers_property) {
    const names = answer.rawHeaders.filter((_, at) => at % 2 === 0);
    setField(
      fields,
      options.response_headers_property,
      Object.fromEntries(names.map((name) => [name, answer.header(name.toLowerCase())!])),
    );
  }
  return fields;
}

/** Sets `_id` and `_updated` on `entity`, by the expressions on an item of the response. */
export function identify(
  entity: Entity,
  item: Value,
  { expressions: { id, updated } }: Operation,
  variables: Layer[],
): Entity {
  if (!id && !updated) return entity;
  const all = [isDict(item) ? item : {}, { entity: item }, ...variables];
  const [idPieces, updatedPieces] = [id?.pieces(all), updated?.pieces(all)];
  if (idPieces && (lacksValues(idPieces) || idPieces.length === 0)) {
    const fields = isDict(item) ? Object.keys(item).slice(0, 12).join(', ') : 'none';
    throw new Problem('missing-id', {
      problem: '"id_expression" gives nothing for an entity.',
      remedy: `Its fields are: ${fields}.`,
    });
  }
  if (idPieces) entity._id = textOfPieces(idPieces);
  if (updatedPieces?.length && !lacksValues(updatedPieces)) {
    const { value } = updatedPieces[0]!;
    // As text, 9 would come after 10.
    const keepsType = updatedPieces.length === 1 && (isNumeric(value) || value instanceof Datetime);
    entity._updated = keepsType ? value : textOfPieces(updatedPieces);
  }
  return entity;
}
