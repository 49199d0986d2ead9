import { Problem } from '@tahini/problem';
import { JsonParser, PADDING, type ParseOptions } from './json-parser';
import { CLOSE_LIST, COMMA, expected, OPEN_DICT, OPEN_LIST, Stop } from './json-scanner';
import { hugeExponent, MAX_ENTITY_BYTES, tooDeep } from './limits';
import type { Entity, Value } from './value';

export interface ReadOptions<Other = never> extends ParseOptions {
  /** Takes an item of the array that is no object. Without it, that is a fault. */
  other?: (item: Value) => Other;
  /** Sees the wanted bytes of each entity, once and in order. One for which it gives true is left out. */
  sieve?: (record: Uint8Array) => boolean;
  /** For bytes from the middle of JSON Lines: what came before them, so that an error names the right place. */
  before?: { lines: number; entities: number };
}

/** Larger chunks are read in pieces, so that a batch stays small. */
const MAX_PIECE_BYTES = 128 * 1024;
/** An unfinished entity up to this size is scanned again with every chunk, a larger one when it has doubled. */
const RESCAN_BYTES = 2048;
const EAGERNESS = 4;
const BOM = [0xef, 0xbb, 0xbf];
/** The usual causes, by the character that stopped the scan. */
const REMEDIES: Record<string, string> = {
  N: 'JSON has no NaN or None: write null.',
  I: 'JSON has no Infinity: write null or a string.',
  '/': 'JSON has no comments: remove it.',
  '`': 'Remove the code fence around the JSON.',
  '<': 'This may be HTML or XML, such as an error page.',
  "'": 'JSON strings take double quotes.',
  '}': 'Look for a stray comma or a missing value before it.',
  ']': 'Look for a stray comma or a missing value before it.',
};

/** Reads a JSON array of objects, one object, or JSON Lines. The entities before a fault come before its error. */
export async function* readEntities<Other = never>(
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  options: ReadOptions<Other> = {},
): AsyncGenerator<(Entity | Other)[], void> {
  const reader = new EntityReader(options);
  for await (const chunk of bytes) {
    for (let start = 0; start < chunk.length; start += MAX_PIECE_BYTES) {
      yield* reader.read(chunk.subarray(start, start + MAX_PIECE_BYTES));
    }
  }
  yield* reader.finish();
}

type Position = 'start' | 'between-objects' | 'first-item' | 'next-item' | 'after-item' | 'after-array';

/** Parses as many whole entities as its bytes hold, and keeps the rest for the next chunk. */
class EntityReader<Other> {
  private readonly parser: JsonParser;
  private position: Position = 'start';
  private entitiesRead: number;
  private length = 0;
  private scanAtLength = BOM.length;
  private readonly entities: (Entity | Other)[] = [];
  /** Above 0, the sieve has kept most of the last entities, so each is built at once and not read twice. */
  private eagerness = EAGERNESS;

  constructor(private readonly options: ReadOptions<Other>) {
    this.parser = new JsonParser(options);
    this.parser.line += options.before?.lines ?? 0;
    this.entitiesRead = options.before?.entities ?? 0;
  }

  *read(chunk: Uint8Array): Generator<(Entity | Other)[], void> {
    const old = this.parser.bytes;
    const size = this.length + chunk.length + PADDING;
    if (old.length < size) {
      this.parser.bytes = Buffer.allocUnsafeSlow(Math.ceil(size * 1.5));
      old.copy(this.parser.bytes, 0, 0, this.length);
    }
    this.parser.bytes.set(chunk, this.length);
    this.length += chunk.length;
    if (this.length >= this.scanAtLength) yield* this.drain(false);
  }

  *finish(): Generator<(Entity | Other)[], void> {
    yield* this.drain(true);
  }

  private *drain(isLast: boolean): Generator<(Entity | Other)[], void> {
    const { parser, length } = this;
    parser.begin(length);
    const { read, problem } = this.scan(isLast);
    if (this.entities.length > 0) yield this.entities.splice(0);
    if (problem) throw problem;
    parser.bytes.copyWithin(0, read, length);
    this.length -= read;
    this.scanAtLength = this.length < RESCAN_BYTES ? 0 : Math.min(this.length * 2, MAX_ENTITY_BYTES + 1);
  }

  /** Goes as far as whole entities reach. */
  private scan(isLast: boolean): { read: number; problem?: Problem } {
    const { parser, length } = this;
    const hasBom = this.position === 'start' && BOM.every((byte, at) => parser.bytes[at] === byte);
    let read = hasBom ? BOM.length : 0;
    let { line } = parser;
    try {
      while ((read = parser.space(read)) < length) {
        ({ line } = parser);
        read = this.step(read);
      }
    } catch (stop) {
      if (stop instanceof Problem) return { read, problem: stop };
      if (!(stop instanceof Stop)) throw stop;
      if (stop.at < length) return { read, problem: this.invalid(stop, line) };
      parser.line = line;
      if (length - read > MAX_ENTITY_BYTES) return { read, problem: this.tooLarge(line) };
    }
    const isOpen = read < length || ['first-item', 'next-item', 'after-item'].includes(this.position);
    return { read, problem: isLast && isOpen ? this.cutShort(read < length) : undefined };
  }

  /** Reads one entity, or one mark of the array around them. */
  private step(at: number): number {
    const { position } = this;
    const byte = this.parser.bytes[at];
    if (position === 'after-array') throw expected('nothing more after the array', at);
    if (position === 'start' && byte === OPEN_LIST) {
      this.position = 'first-item';
    } else if (byte === CLOSE_LIST && (position === 'first-item' || position === 'after-item')) {
      this.position = 'after-array';
    } else if (position === 'after-item') {
      if (byte !== COMMA) throw expected('"," or "]"', at);
      this.position = 'next-item';
    } else {
      const end = this.entity(at);
      this.position =
        position === 'start' || position === 'between-objects' ? 'between-objects' : 'after-item';
      return end;
    }
    return at + 1;
  }

  private entity(start: number): number {
    const { parser } = this;
    const { line } = parser;
    const { sieve } = this.options;
    if (parser.bytes[start] !== OPEN_DICT) return this.other(start);
    let entity = parser.entity(start, this.eagerness > 0);
    const { end } = parser;
    if (end - start > MAX_ENTITY_BYTES) throw this.tooLarge(line);
    if (sieve?.(parser.wantedBytes())) {
      this.eagerness = Math.max(this.eagerness - 1, -EAGERNESS);
    } else {
      this.eagerness = Math.min(this.eagerness + 1, EAGERNESS);
      if (!entity) {
        parser.line = line;
        entity = parser.entity(start, true)!;
      }
      this.entities.push(entity);
    }
    this.entitiesRead++;
    return end;
  }

  private other(start: number): number {
    const { other } = this.options;
    if (!other || !this.position.endsWith('item')) this.refuseNonObject(start);
    this.entities.push(other(this.parser.item(start)));
    this.entitiesRead++;
    return this.parser.end;
  }

  private get ordinal(): string {
    return `entity ${this.entitiesRead + 1}`;
  }

  private refuseNonObject(at: number): never {
    const byte = this.parser.bytes[at]!;
    if (byte >= 0xfe) throw new Stop(at, 'encoding');
    if (!/["[\d-]/.test(String.fromCharCode(byte))) throw expected('an object', at);
    throw new Problem('not-an-entity', {
      at: { line: this.parser.line },
      problem: `Expected a JSON object as ${this.ordinal}, but found another kind of value.`,
      remedy: 'Give an array of objects, one object, or an object on each line.',
    });
  }

  private invalid(stop: Stop, firstLine: number): Problem {
    const at = { line: this.parser.line };
    if (stop.reason === 'depth') return tooDeep(at);
    if (stop.reason === 'exponent') return hugeExponent(at);
    if (stop.reason === 'encoding') {
      return new Problem('invalid-utf8', {
        at,
        problem: `The text of ${this.ordinal} is not valid UTF-8.`,
        remedy: 'Save or send it as UTF-8, or set "encoding" in a json source.',
      });
    }
    const byte = this.parser.bytes[stop.at]!;
    const found = byte < 128 ? JSON.stringify(String.fromCharCode(byte)) : 'a character outside ASCII';
    const start = firstLine === at.line ? '' : `, which starts on line ${firstLine}`;
    return new Problem('invalid-json', {
      at,
      problem: `Broken JSON at ${this.ordinal}${start}: expected ${stop.expected}, but found ${found}.`,
      remedy: REMEDIES[String.fromCharCode(byte)] ?? 'Correct the JSON there.',
    });
  }

  private cutShort(isInEntity: boolean): Problem {
    return new Problem('truncated-json', {
      at: { line: this.parser.line },
      problem: isInEntity
        ? `The JSON ends in the middle of ${this.ordinal}.`
        : `The JSON ends before ${this.ordinal} or the array's closing "]".`,
      remedy: 'Check that all of it was written or sent.',
    });
  }

  private tooLarge(line: number): Problem {
    return new Problem('entity-too-large', {
      at: { line },
      kind: 'too-large',
      problem: `The text of ${this.ordinal} is over ${MAX_ENTITY_BYTES / 2 ** 20} MB.`,
      remedy: 'Split it into smaller entities.',
    });
  }
}
