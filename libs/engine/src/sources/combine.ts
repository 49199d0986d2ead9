import { decodeStored, type Entity, setField } from '@tahini/entity';
import {
  type Change,
  contentOf,
  type Dataset,
  entityOf,
  findLatest,
  readPage,
  saveStagingCursor,
  storedContentOf,
  type Version,
  writeVersions,
} from '@tahini/store';
import type { Input, Stage, Stager } from './stager';

type Combine = (page: Version[], input: Input, stage: Stage) => Change[] | Promise<Change[]>;

/** Stages the next page of the first input that has one. */
const pageByPage =
  (hasHistory: boolean, combine: Combine): Stager =>
  async (stage) => {
    const { tx, staging, inputs } = stage;
    const input = inputs.find(({ nextOffset, end }) => nextOffset < end);
    if (!input) return false;
    const page = await readPage(tx, input.dataset, { after: input.nextOffset - 1, latestOnly: !hasHistory });
    await writeVersions(tx, staging, page.length > 0 ? await combine(page, input, stage) : []);
    const nextOffset = page.length > 0 ? page.at(-1)!.offset + 1 : input.end;
    await saveStagingCursor(tx, staging, { ...input, nextOffset });
    return true;
  };

export const prefixedId = (dataset: Pick<Dataset, 'id'>, id: string): string => `${dataset.id}:${id}`;

export const withPrefixedId = (entity: Entity, dataset: Dataset): Entity =>
  Object.assign(entity, { _id: prefixedId(dataset, entity._id as string) });

export const stageUnion = (prefixesIds: boolean, hasHistory: boolean): Stager =>
  pageByPage(hasHistory, (page, { dataset }) =>
    page.map((version) =>
      prefixesIds ? contentOf(withPrefixedId(entityOf(version), dataset)) : storedContentOf(version),
    ),
  );

interface Holder {
  dataset: string;
  entity: Entity;
  version: Version;
}

const CHOICES = {
  latest: (holders: Holder[]): Entity =>
    holders.reduce((newest, each) => (each.version.ts >= newest.version.ts ? each : newest)).entity,
  'last-live': (holders: Holder[]): Entity =>
    (holders.findLast(({ version }) => !version.isDeleted) ?? holders.at(-1)!).entity,
  list(holders: Holder[]): Entity {
    const live = holders.filter(({ version }) => !version.isDeleted).map(({ entity }) => entity);
    return { _id: holders[0]!.entity._id!, _deleted: live.length === 0, $merged: live };
  },
  all(holders: Holder[]): Entity {
    const all: Entity = {};
    for (const { dataset, entity } of holders) setField(all, dataset, entity);
    return {
      ...all,
      _id: holders[0]!.entity._id!,
      _deleted: holders.every(({ version }) => version.isDeleted),
    };
  },
};

function holderOf(dataset: string, version: Version): Holder {
  const entity = decodeStored(version.body);
  if (version.isDeleted) entity._deleted = true;
  return { dataset, entity, version };
}

/** One entity for each id, from its holders in the order of the inputs. */
function chosen(choice: keyof typeof CHOICES, holders: Holder[], ids: string[] = []): Entity[] {
  const byId = new Map(ids.map((id) => [id, [] as Holder[]]));
  for (const holder of holders) {
    const id = holder.entity._id as string;
    if (!byId.get(id)?.push(holder)) byId.set(id, [holder]);
  }
  return Array.from(byId.values(), (group) => CHOICES[choice](group));
}

export const combineById = (
  choice: keyof typeof CHOICES,
  inputs: { dataset: Dataset; versions: Version[] }[],
): Entity[] =>
  chosen(
    choice,
    inputs.flatMap(({ dataset, versions }) => versions.map((version) => holderOf(dataset.id, version))),
  );

/** Makes each changed id's entity from the latest version of that id in every input. */
export const stageById = (choice: keyof typeof CHOICES): Stager =>
  pageByPage(false, async (page, changed, { tx, inputs }) => {
    const own = page.map((version) => holderOf(changed.dataset.id, version));
    const ids = own.map(({ entity }) => entity._id as string);
    const holders: Holder[] = [];
    for (const input of inputs) {
      const others = input === changed ? undefined : await findLatest(tx, input.dataset, ids);
      holders.push(...(others?.map((version) => holderOf(input.dataset.id, version)) ?? own));
    }
    return chosen(choice, holders, ids).map(contentOf);
  });
