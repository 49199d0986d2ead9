import { type Dict, setField, type Value } from './value';

const USES_BEFORE_MAKER = 24;
const MAX_MAKERS = 500;
/** Beyond about this many, the engine keeps a dict as a hash table anyway. */
const MAX_MAKER_KEYS = 250;

type Maker = new (values: Value[], from: number) => Dict;

/** Shared, so that compiled rules meet the same hidden classes in every run. */
const makers = new Map<string, Maker>();
let makerCount = 0;

/** Each key gets a store of its own, which is several times faster than one in a loop. */
function compileMaker(keys: string[]): Maker {
  const bindings = keys.map((_, at) => `const k${at} = keys[${at}];`).join('');
  const stores = keys.map((_, at) => `this[k${at}] = values[from + ${at}];`).join('');
  // The engine would share what it has learnt between programs with the same text.
  const program = `'use strict'; ${bindings} return function (values, from) { ${stores} }; // ${makerCount++}`;
  // oxlint-disable-next-line typescript/no-implied-eval -- the keys are bound, and only numbers are in the text
  const maker = (new Function('keys', program) as (keys: string[]) => Maker)(keys);
  maker.prototype = Object.prototype;
  return maker;
}

function makerFor(keys: string[]): Maker | undefined {
  if (keys.length > MAX_MAKER_KEYS || keys.includes('__proto__')) return undefined;
  const name = JSON.stringify(keys);
  if (!makers.has(name)) {
    if (makers.size >= MAX_MAKERS) makers.clear();
    // As a dict's keys they are interned, which a fast store needs.
    makers.set(name, compileMaker(keys.map((key) => Object.keys({ [key]: null })[0]!)));
  }
  return makers.get(name);
}

/** Makes dicts that have the same keys. Of a key that comes twice, the first place and the last value count. */
export class DictMaker {
  private uses = 0;
  private maker?: Maker = undefined;

  constructor(private readonly keys: string[]) {}

  make(values: Value[], from = 0): Dict {
    if (this.maker) return new this.maker(values, from);
    if (++this.uses === USES_BEFORE_MAKER) this.maker = makerFor(this.keys);
    const dict: Dict = {};
    this.keys.forEach((key, at) => setField(dict, key, values[from + at]!));
    return dict;
  }
}
