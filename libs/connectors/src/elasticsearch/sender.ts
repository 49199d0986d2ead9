import { isDeepStrictEqual } from 'node:util';
import { type Entity, JsonWriter } from '@tahini/entity';
import { Problem, type Refill, type Refusal, type Sender, type SinkContext } from '@tahini/sdk';
import { Api, statusOf } from './api';
import { Bulk } from './bulk';
import type { Write } from './bulk-request';
import { type Change, changeOf, indexOf, writeDocument } from './document';
import { Family, type Member } from './family';
import { dropUnfinished, extendIndex, Migration } from './migration';
import { type Design, designOf, type SinkOptions } from './options';
import type { Cluster } from './system';

const LOGGED_REFUSALS = 20;

/** With its entity's place in the batch. */
type Placed = Write & { at: number };

export class IndexSender implements Sender {
  refill?: Refill;
  private readonly api: Api;
  private readonly bulk: Bulk;
  private readonly design?: Design;
  private readonly marker?: Change;
  /** Where a document of `default_index` goes: first the live index, then those that are kept up beside it. */
  private indexes: string[] = [];
  private next?: string;
  private readonly extended = new Set<string>();
  private isCleared = false;
  private hasNamedType = false;
  private refusalsLogged = 0;

  constructor(
    private readonly config: SinkOptions,
    private readonly context: SinkContext,
  ) {
    const cluster = context.system as Cluster;
    const { index_check_document: marker } = config;
    this.api = new Api(cluster, context.signal);
    this.bulk = new Bulk(cluster, context);
    this.design = designOf(config);
    if (marker) this.marker = changeOf(typeof marker === 'string' ? { _id: marker } : (marker as Entity));
  }

  async open(): Promise<this> {
    const { api, config, context, design, marker } = this;
    if (!config.default_index) return this;
    const family = new Family(api, config.default_index);
    await family.read().catch((error: unknown) => {
      // A sink that only writes documents needs no right to more.
      if (design || statusOf(error) !== 403) throw error;
    });
    if (!design) await dropUnfinished(family, context);
    const migration = design && new Migration(api, family, design, context);
    const target = await migration?.begin();
    const beside = family.all('next', 'previous', 'rolled-back').map(({ name }) => name);
    this.indexes = [family.name, ...beside];
    this.next = family.one('next')?.name;
    if (!target && !marker) return this;

    const building: Member | undefined = target?.role === 'next' ? target : undefined;
    const index = building?.name ?? family.name;
    this.refill = {
      id: [target?.uuid, target && design?.hash, await this.keepMarker(index, family)].join(' '),
      isLive: !building,
      send: (entities) => this.fill(entities, index),
      complete: async () => building && migration?.complete(building),
    };
    return this;
  }

  async send(entities: readonly Entity[]): Promise<Refusal[]> {
    const { writes, refusals } = this.read(entities);
    await this.clear();
    await this.extend(writes);
    const [, ...beside] = this.indexes;
    const copies = new Map<Write, Write[]>();
    for (const write of beside.length > 0 ? writes : []) {
      if (write.index === this.config.default_index)
        copies.set(
          write,
          beside.map((index) => ({ ...write, index })),
        );
    }
    const refused = await this.bulk.write([...writes, ...[...copies.values()].flat()]);
    if (refused.size === 0) return refusals;

    const outdated: Write[] = [];
    writes.forEach((write) => {
      const [problem, own = []] = [refused.get(write), copies.get(write)];
      // A migration is often made for the sake of documents that the live index refuses.
      const isInNext = own.some((copy) => copy.index === this.next && !refused.has(copy));
      if (problem && !isInNext) return void refusals.push({ at: write.at, problem });
      if (problem) this.note(problem, 'The new index has it.');
      for (const copy of own.filter((each) => refused.has(each))) {
        this.note(refused.get(copy)!, 'It is left out there.');
        outdated.push({ index: copy.index, id: copy.id });
      }
    });
    if (outdated.length > 0) await this.bulk.write(outdated);
    return refusals;
  }

  finish(): Promise<void> {
    return this.clear();
  }

  /** Of several changes to one document, only the last is sent. */
  private read(entities: readonly Entity[]): { writes: Placed[]; refusals: Refusal[] } {
    const [writes, places] = [[] as Placed[], new Map<string, Map<string, number>>()];
    const refusals: Refusal[] = [];
    entities.forEach((entity, at) => {
      this.nameType(entity);
      try {
        const [change, index] = [changeOf(entity), indexOf(entity, this.config.default_index)];
        let byId = places.get(index);
        if (!byId) places.set(index, (byId = new Map<string, number>()));
        const place = byId.get(change.id) ?? writes.length;
        byId.set(change.id, place);
        writes[place] = { index, id: change.id, entity: change.entity, at };
      } catch (problem) {
        if (!(problem instanceof Problem)) throw problem;
        refusals.push({ at, problem });
      }
    });
    return { writes, refusals };
  }

  private async fill(entities: readonly Entity[], index: string): Promise<Refusal[]> {
    const { default_index: live } = this.config;
    if (index === live) return this.send(entities);
    const { writes, refusals } = this.read(entities);
    const own = writes.filter((write) => write.index === live).map((write) => ({ ...write, index }));
    const refused = await this.bulk.write(own);
    const failed = own.filter((write) => refused.has(write));
    if (failed.length === 0) return refusals;
    const inLive = await this.api.get(
      live!,
      failed.map(({ id }) => id),
    );
    failed.forEach((write, position) => {
      const problem = refused.get(write)!;
      if (inLive[position]!.found) this.note(problem, 'It is left out there.');
      else refusals.push({ at: write.at, problem });
    });
    return refusals;
  }

  /** Gives the marker's version, which is a new one whenever it had to be written again. */
  private async keepMarker(index: string, family: Family): Promise<number | undefined> {
    const { marker } = this;
    if (!marker) return undefined;
    const source = writeDocument(new JsonWriter('plain'), marker.entity ?? {}).takeText();
    const find = async (): Promise<number | undefined> => {
      const [stored] = await this.api.get(index, [marker.id], { withSource: true });
      const isSame = !stored!._source || isDeepStrictEqual(stored!._source, JSON.parse(source));
      return stored!.found && isSame ? stored!._version : undefined;
    };
    const version = family.members.length > 0 ? await find() : undefined;
    if (version !== undefined) return version;
    for (const problem of (await this.bulk.write([{ ...marker, index }])).values()) throw problem;
    return find();
  }

  /** Not before there is something to send, or the source has ended well: it may be down. */
  private async clear(): Promise<void> {
    const { api, config, context, marker } = this;
    if (this.isCleared || !context.isFull || !config.first_run_delete_query) return;
    const must_not = { ids: { values: marker ? [marker.id] : [] } };
    const query = { bool: { filter: { match: config.first_run_delete_query }, must_not } };
    for (const index of this.indexes) {
      await context.stamp();
      const count = await api.deleteMatching(index, query).catch((error: unknown) => {
        if (statusOf(error) === 404) return 0;
        throw error;
      });
      if (count > 0) context.log(`"first_run_delete_query" deleted ${count} of the documents in "${index}".`);
    }
    this.isCleared = true;
  }

  private async extend(writes: Write[]): Promise<void> {
    const { api, config, design, extended } = this;
    for (const { index } of design ? writes : []) {
      if (index === config.default_index || extended.has(index)) continue;
      await extendIndex(api, index, design!);
      extended.add(index);
    }
  }

  private nameType({ $type }: Entity): void {
    if (this.hasNamedType || ($type ?? this.config.default_type ?? '_doc') === '_doc') return;
    this.hasNamedType = true;
    this.context.log(
      '"default_type" and "$type" are not sent: an index has had just one type since Elasticsearch 7.',
    );
  }

  private note(problem: Problem, outcome: string): void {
    if (this.refusalsLogged++ < LOGGED_REFUSALS) this.context.log(`${problem.message} ${outcome}`);
  }
}
