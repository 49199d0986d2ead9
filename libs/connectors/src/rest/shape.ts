import { decode, type Dict, isDict, isNumeric, Scalar, setField, type Value } from '@tahini/entity';
import { Problem } from '@tahini/sdk';
import { textOfPieces } from '../jinja/compile';
import type { Piece, Template, Variables } from '../jinja/template';
import { type Maybe, templateFailed, textOf } from '../jinja/values';
import { isJsonText, plainJson } from '../json/text';

const SKIP = 'sesam:markskip';
const AS_JSON = 'sesam:markjson';

/** A value of a config whose keys and texts are templates. `join` writes one that is nothing but a text. */
export type Shape = (variables: Variables, join?: (pieces: Piece[]) => string) => Maybe;

/** Writes JSON whose structure is the template's own: no value can end its string or add a field. */
export function jsonText(pieces: Piece[]): string {
  let isInString = false;
  return pieces
    .map(({ kind, text, value, path }) => {
      if (kind === 'text') {
        for (const [mark] of text.matchAll(/\\.|"/gs)) if (mark === '"') isInString = !isInString;
        return text;
      }
      if (isInString) return JSON.stringify(text).slice(1, -1);
      if (typeof value !== 'string') return plainJson(value ?? null);
      // A filter such as `join` may give several items of a list.
      return kind === 'escaped' || isJsonText(path ? text : `[${text}]`) ? text : JSON.stringify(text);
    })
    .join('');
}

function parsed(text: string): Value {
  try {
    return decode(text, { floatAsDecimal: true, ignoreTags: true });
  } catch (error) {
    throw error instanceof Problem
      ? templateFailed(`A text that is marked "${AS_JSON}" is not valid JSON.`)
      : error;
  }
}

function textShape(template: Template): Shape {
  // Only the config can ask for a marker: in a value it is text like any other.
  const isMarked = (pieces: Piece[], marker: string): boolean =>
    template.source.includes(marker) &&
    pieces.some(({ kind, text }) => (kind === 'text' ? text.includes(marker) : text === marker));
  return (variables, join = textOfPieces) => {
    const pieces = template.pieces(variables);
    if (isMarked(pieces, SKIP)) return undefined;
    if (!isMarked(pieces, AS_JSON)) return join(pieces);
    return parsed(
      jsonText(
        pieces.map((piece) =>
          piece.kind === 'text' ? { ...piece, text: piece.text.replace(AS_JSON, '') } : piece,
        ),
      ),
    );
  };
}

export function compileShape(value: Value, compile: (source: string) => Template): Shape {
  if (typeof value === 'string') return textShape(compile(value));
  if (Array.isArray(value)) {
    const items = value.map((item) => compileShape(item, compile));
    return (variables) => items.map((item) => item(variables)).filter((item) => item !== undefined);
  }
  if (!isDict(value)) return () => value;
  const fields = Object.entries(value).map(
    ([key, item]) => [textShape(compile(key)), compileShape(item, compile)] as const,
  );
  return (variables) => {
    const dict: Dict = {};
    for (const [keyOf, itemOf] of fields) {
      const key = keyOf(variables);
      const item = key === undefined ? undefined : itemOf(variables);
      if (item !== undefined) setField(dict, textOf(key), item);
    }
    return dict;
  };
}

/** The names and texts of a query, a form or headers. A list repeats its name, and a null is left out. */
export function pairsOf(
  dict: Dict,
  write: (scalar: Scalar) => string = (scalar) => String(scalar.toJSON()),
): [string, string][] {
  const written = (value: Value): string =>
    typeof value === 'string' ? value : value instanceof Scalar ? write(value) : plainJson(value);
  return Object.entries(dict).flatMap(([name, value]) =>
    (Array.isArray(value) ? value : [value]).flatMap((each) =>
      each === null ? [] : [[name, written(each)] as [string, string]],
    ),
  );
}

/** A number in a query or a header is its digits. Any other transit value there is as the config wrote it. */
export const asWritten = (scalar: Scalar): string =>
  isNumeric(scalar) ? scalar.text : String(scalar.toJSON());
