import { messageOf, Problem, type SinkContext } from '@tahini/sdk';
import { type Api, statusOf } from './api';
import type { Family, Member } from './family';
import type { Design } from './options';

const NAMED_DOCUMENTS = 3;

const counted = (count: number): string => count.toLocaleString('en');

/** As Sesam does: the index is made if need be, and the mapping is added to the one it has. */
export async function extendIndex(api: Api, name: string, { mappings, settings }: Design): Promise<void> {
  const extend = (): Promise<void> => api.change('PUT', [name, '_mapping'], mappings);
  try {
    await extend();
  } catch (error) {
    if (statusOf(error) !== 404) throw error;
    await api.change('PUT', [name], { mappings, settings }).catch((refusal: unknown) =>
      // Another pipe may just have made it.
      extend().catch(() => Promise.reject(refusal as Error)),
    );
  }
}

/** Deletes a next index that is not being made for `design`. */
export async function dropUnfinished(family: Family, context: SinkContext, design?: Design): Promise<void> {
  for (const next of context.mayRefill ? family.all('next') : []) {
    if (!next.hash || next.hash === design?.hash) continue;
    await family.drop(next);
    context.log(`Deleted the unfinished index "${next.name}", which the config no longer asks for.`);
  }
}

/** Brings the indexes behind a name in line with the config, without a search noticing. */
export class Migration {
  constructor(
    private readonly api: Api,
    private readonly family: Family,
    private readonly design: Design,
    private readonly context: SinkContext,
  ) {}

  /** Gives the index that is to hold all of the source under this design. There is none while that is put off. */
  async begin(): Promise<Member | undefined> {
    const { family, design, context } = this;
    const isInPlace = context.sharesIndex || family.all('live').length > 1;
    await dropUnfinished(family, context, isInPlace || !family.one('live') ? undefined : design);
    const live = family.one('live');
    if (live?.hash === design.hash) return live;
    if (isInPlace) return this.extendShared();
    if (!live) return this.createFirst();
    if (family.one('rolled-back')?.hash === design.hash) return undefined;
    if (family.one('next')?.hash === design.hash) return family.one('next');
    if (!live.hash && !design.settings && (await this.tryToExtend())) return live;
    return this.createNext();
  }

  /** Switches to the filled index, or gives why not. */
  async complete(filled: Member): Promise<string | undefined> {
    const { api, family, context } = this;
    await family.read();
    const [live, next] = [family.one('live'), family.one('next')];
    if (!live || next?.uuid !== filled.uuid)
      return `The index "${filled.name}" is gone, or the one it was to replace.`;
    const count = (name: string): Promise<number> => api.refresh(name).then(() => api.count(name));
    const [had, has] = await Promise.all([count(live.name), count(next.name)]);
    if (has < had) return `The new index has ${counted(has)} documents, and the live one ${counted(had)}.`;
    if (!live.hash)
      return `The live index "${live.name}" was not made by Tahini, so it is replaced only when you say so.`;
    // The counts also agree if each index lacks some of the other's.
    for await (const ids of api.ids(live.name)) {
      const missing = (await api.get(next.name, ids)).filter(({ found }) => !found).slice(0, NAMED_DOCUMENTS);
      if (missing.length === 0) continue;
      return `The new index lacks documents that the live one has: ${missing.map(({ _id }) => JSON.stringify(_id)).join(', ')}.`;
    }
    await context.stamp();
    context.log(`The new index has all ${counted(has)} documents. ${await family.promote(next, 'previous')}`);
    return undefined;
  }

  private async createFirst(): Promise<Member | undefined> {
    const { family, design } = this;
    await family.create('live', design).catch(async (error: unknown) => {
      if (!(await family.read()).one('live')) throw error;
    });
    return family.one('live');
  }

  private async createNext(): Promise<Member | undefined> {
    const { family, design, context } = this;
    if (!context.mayRefill) {
      context.log(
        `"${family.name}" keeps its old mapping, since this run cannot read the source again. Restart the pipe if it has a pump, or else let it write a dataset, and index that.`,
      );
      return undefined;
    }
    await context.stamp();
    const name = await family.create('next', design);
    context.log(
      `The mapping has changed. "${name}" is filled beside the live index, and then takes its place.`,
    );
    return family.one('next');
  }

  private async tryToExtend(): Promise<boolean> {
    try {
      await extendIndex(this.api, this.family.name, this.design);
      return true;
    } catch (error) {
      if (statusOf(error) !== 400) throw error;
      this.context.log(`The mapping cannot be added to the one that the index has. ${messageOf(error)}`);
      return false;
    }
  }

  /** No one pipe could fill a new index. */
  private async extendShared(): Promise<Member | undefined> {
    const { api, family, design, context } = this;
    const why = `"${family.name}" is written by several pipes or stands for several indexes, so it is not migrated.`;
    if (design.settings && family.one('live')) context.log(`${why} "index_settings" is not applied to it.`);
    await extendIndex(api, family.name, design).catch((error: unknown) => {
      if (statusOf(error) !== 400) throw error;
      throw new Problem('mapping-conflict', {
        problem: `${messageOf(error)} ${why}`,
        remedy: 'Index a union of the datasets with one pipe, or choose another "default_index".',
      });
    });
    return (await family.read()).one('live');
  }
}
