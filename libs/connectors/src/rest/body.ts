import { randomUUID } from 'node:crypto';
import { Bytes, type Dict, encode, isDict, type Value } from '@tahini/entity';
import { Problem } from '@tahini/sdk';
import { textOfPieces } from '../jinja/compile';
import type { Piece } from '../jinja/template';
import { percentEncoded } from '../jinja/values';
import { isJsonDocument, plainJson } from '../json/text';
import type { OperationOptions } from './options';
import { jsonText, pairsOf } from './shape';

type PayloadType = NonNullable<OperationOptions['payload-type']>;

const FORM = 'application/x-www-form-urlencoded';

export function payloadTypeOf(options: OperationOptions, contentType: string | undefined): PayloadType {
  const named = options['payload-type'] ?? options.payload_type;
  if (named || !contentType || /json/i.test(contentType)) return named ?? 'json';
  if (/^multipart\/form/i.test(contentType)) return 'multipart-form';
  return contentType.toLowerCase().startsWith(FORM) ? 'form' : 'text';
}

/** How to write a payload that is one template, so that a value in it stays a value. */
export function joinFor(type: PayloadType, contentType = ''): (pieces: Piece[]) => string {
  if (type === 'form')
    return (pieces) =>
      pieces.map(({ kind, text }) => (kind === 'value' ? percentEncoded(text) : text)).join('');
  if (!type.startsWith('json') && !/json/i.test(contentType)) return textOfPieces;
  return (pieces) => {
    const text = textOfPieces(pieces);
    const isOneText = pieces.length === 1 && typeof pieces[0]!.value === 'string';
    return /^\s*[[{]/.test(text) && !isOneText ? jsonText(pieces) : text;
  };
}

function fieldsOf(payload: Value): [string, string][] {
  const dicts = Array.isArray(payload) ? payload : [payload];
  if (dicts.every((each): each is Dict => isDict(each))) return dicts.flatMap((dict) => pairsOf(dict));
  throw new Problem('invalid-payload', { problem: 'The payload of a form is not an object of its fields.' });
}

function multipart(payload: Value): { type: string; body: string } {
  const boundary = randomUUID();
  const parts = fieldsOf(payload).map(([name, text]) => {
    const quoted = name.replace(/["\r\n]/g, encodeURIComponent);
    return `--${boundary}\r\nContent-Disposition: form-data; name="${quoted}"\r\n\r\n${text}\r\n`;
  });
  return { type: `multipart/form-data; boundary=${boundary}`, body: `${parts.join('')}--${boundary}--\r\n` };
}

/** `given` is the Content-Type that the config sets, if it does. */
export function bodyOf(
  payload: Value,
  type: PayloadType,
  given?: string,
): { type: string; body: string | Uint8Array } {
  const isText = typeof payload === 'string';
  switch (type) {
    case 'multipart-form':
      return isText && given ? { type: given, body: payload } : multipart(payload);
    case 'form':
      return { type: given ?? FORM, body: isText ? payload : String(new URLSearchParams(fieldsOf(payload))) };
    case 'text':
      return payload instanceof Bytes
        ? { type: given ?? 'application/octet-stream', body: payload.bytes }
        : { type: given ?? 'text/plain; charset=utf-8', body: isText ? payload : plainJson(payload) };
    default: {
      const isWritten = isText && isJsonDocument(payload);
      const body = isWritten ? payload : type === 'json' ? plainJson(payload) : encode(payload);
      return { type: given ?? 'application/json', body };
    }
  }
}
