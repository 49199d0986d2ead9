import { type CompiledTransform, type CompileOptions, compileTransform, type Environment } from '@tahini/dtl';
import { decode, type Entity, JsonWriter, readEntities, type ReadOptions } from '@tahini/entity';
import { type Place, Problem } from '@tahini/problem';

export type Chain = { compiled: CompiledTransform; at: Place }[];

/** A chain in a form that can be sent to a thread. The rules are transit JSON. */
export type ChainRecipe = { rules: string; options: CompileOptions; at: Place }[];

export interface Output {
  lines: Uint8Array;
  entitiesRead: number;
}

export const compileChain = (recipe: ChainRecipe): Chain =>
  recipe.map(({ rules, options, at }) => ({ compiled: compileTransform(decode(rules), options), at }));

export const isPure = (chain: Chain): boolean => chain.every(({ compiled }) => compiled.isPure);

/** Turns a stream of JSON into JSON Lines. At a fault, the results of all earlier entities come before the error. */
export async function* transformBytes(
  chain: Chain,
  environment: Environment,
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  before?: ReadOptions['before'],
): AsyncGenerator<Output, void> {
  const writer = new JsonWriter();
  let ordinal = before?.entities ?? 0;
  for await (const batch of readEntities(bytes, { fields: chain[0]?.compiled.readsField, before })) {
    try {
      for (const source of batch) {
        for (const entity of runChain(chain, environment, source, ++ordinal)) {
          if (entity._filtered !== true) writer.line(entity);
        }
      }
    } finally {
      yield { lines: writer.take(), entitiesRead: batch.length };
    }
  }
}

function runChain(chain: Chain, environment: Environment, source: Entity, ordinal: number): Entity[] {
  let entities = [source];
  for (const { compiled, at } of chain) {
    const results: Entity[] = [];
    try {
      for (const entity of entities) compiled.run(entity, environment, results);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const { code, problem, remedy, at: place } = error.within(at);
      // Without an id, only its number tells which entity failed.
      const prefix = typeof source._id === 'string' ? '' : `Input entity ${ordinal}: `;
      throw new Problem(code, { at: place, problem: prefix + problem, remedy });
    }
    entities = results;
  }
  return entities;
}
