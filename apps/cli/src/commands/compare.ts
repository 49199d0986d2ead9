import { glob } from '@tahini/dtl';
import { type Dict, encodeSorted, type Entity, getField, isDict, type Value } from '@tahini/entity';
import { didYouMean, Problem } from '@tahini/problem';
import { compareDataset, type Comparing, type Comparison } from '../moving/compare-dataset';
import { type DatasetResource, listDatasets } from '../moving/datasets';
import { startProgress } from '../progress';
import { connect, connectTo, type NodeOptions } from '../remote/connect';
import { path, type ServiceApi } from '../remote/service-api';
import { stopSignal } from '../stop-signal';

export interface CompareOptions extends NodeOptions {
  with: string;
  withJwt?: string;
  dataset?: string[];
  ignore?: string[];
  show: number;
}

const SHOWN_FIELDS = 5;
const SHOWN_CHARACTERS = 100;

const number = (count: number): string => count.toLocaleString('en');

/** Drops the fields whose name fits one of the patterns, at any depth. */
function cleaner(patterns: readonly string[]): (entity: Entity) => Entity {
  const tests = patterns.map(glob);
  const clean = (value: Value): Value =>
    Array.isArray(value)
      ? value.map(clean)
      : isDict(value)
        ? Object.fromEntries(
            Object.entries(value).flatMap(([key, each]) =>
              tests.some((fits) => fits(key)) ? [] : [[key, clean(each)]],
            ),
          )
        : value;
  return patterns.length === 0 ? (entity) => entity : (entity) => clean(entity) as Entity;
}

function* differingFields(here: Dict, there: Dict, prefix = ''): Generator<string> {
  for (const key of Object.keys({ ...here, ...there }).sort()) {
    if (prefix === '' && key.startsWith('_')) continue;
    const values = [here, there].map((side) => (Object.hasOwn(side, key) ? getField(side, key) : undefined));
    const [ours, theirs] = values.map((value) => (value === undefined ? 'nothing' : encodeSorted(value))) as [
      string,
      string,
    ];
    if (ours === theirs) continue;
    if (isDict(values[0]) && isDict(values[1])) {
      yield* differingFields(values[0], values[1], `${prefix}${key}.`);
      continue;
    }
    let start = 0;
    while (ours[start] === theirs[start]) start++;
    start = start < SHOWN_CHARACTERS / 2 ? 0 : start - SHOWN_CHARACTERS / 4;
    const clip = (text: string): string =>
      `${start > 0 ? '…' : ''}${text.slice(start, start + SHOWN_CHARACTERS)}${text.length > start + SHOWN_CHARACTERS ? '…' : ''}`;
    yield `${prefix}${key}: ${clip(ours)} here, ${clip(theirs)} there`;
  }
}

async function describeMismatches(
  id: string,
  { counts, examples, same }: Comparison,
  { hubs, clean, signal }: Comparing,
): Promise<string[]> {
  const { different, onlyHere, onlyThere } = counts;
  const lines = [
    `DIFFERS ${id}: ${number(different)} different, ${number(onlyHere)} only here, ${number(onlyThere)} only there, ${number(same)} same`,
  ];
  for (const entityId of examples.different) {
    const read = (api: ServiceApi): Promise<Entity> =>
      api.json<Entity>(path`datasets/${id}/entity`, { query: { entity_id: entityId }, signal });
    const [here, there] = (await Promise.all(hubs.map(read))).map(clean);
    const fields = [...differingFields(here!, there!)];
    const more = fields.length > SHOWN_FIELDS ? [`and ${fields.length - SHOWN_FIELDS} more fields`] : [];
    lines.push(
      `  ${JSON.stringify(entityId)}`,
      ...[...fields.slice(0, SHOWN_FIELDS), ...more].map((line) => `    ${line}`),
    );
  }
  return [
    ...lines,
    ...examples.onlyHere.map((each) => `  ${JSON.stringify(each)} is only here`),
    ...examples.onlyThere.map((each) => `  ${JSON.stringify(each)} is only there`),
  ];
}

function sizeOf(datasets: readonly DatasetResource[]): number | undefined {
  const counts = datasets.map(({ runtime }) => runtime?.['count-index-exists']);
  return counts.every((count) => typeof count === 'number') ? Math.max(...counts) : undefined;
}

function chosen(all: string[], named: string[] | undefined): string[] {
  const unknown = named?.find((id) => !all.includes(id));
  if (unknown === undefined) return named ?? all;
  throw new Problem('unknown-dataset', {
    problem: `Neither hub has a dataset "${unknown}".`,
    remedy: didYouMean(unknown, all),
  });
}

export async function compare(options: CompareOptions): Promise<void> {
  const other = connectTo(options.with, options.withJwt, '--with-jwt or TAHINI_WITH_JWT');
  const hubs: [ServiceApi, ServiceApi] = [await connect(options), other];
  const [here, there] = [await listDatasets(hubs[0]), await listDatasets(other)];
  const ids = chosen([...new Set([...here.keys(), ...there.keys()])].sort(), options.dataset);
  const [clean, progress] = [cleaner(options.ignore ?? []), startProgress()];
  // So that Ctrl-C too removes the temporary folder, which holds the entities' ids.
  const signal = stopSignal();
  let differing = 0;
  for (const id of ids) {
    const both = [here.get(id), there.get(id)].filter((each) => each !== undefined);
    if (both.length === 1) {
      // Sesam makes a dataset as soon as its pipe is saved, and Tahini when the pipe first runs.
      const isEmpty = sizeOf(both) === 0;
      if (!isEmpty) differing++;
      console.log(
        isEmpty
          ? `same ${id}: 0 entities`
          : `DIFFERS ${id}: the dataset is only ${here.has(id) ? 'here' : 'there'}`,
      );
      continue;
    }
    let read = 0;
    const onProgress = (count: number): void =>
      progress.update(`${id}: read ${number((read += count))} entities`);
    const comparing = { hubs, size: sizeOf(both), shown: options.show, clean, onProgress, signal };
    const result = await compareDataset(id, comparing).finally(() => progress.clear());
    const isSame = Object.values(result.counts).every((count) => count === 0);
    if (!isSame) differing++;
    console.log(
      isSame
        ? `same ${id}: ${number(result.same)} ${result.same === 1 ? 'entity' : 'entities'}`
        : (await describeMismatches(id, result, comparing)).join('\n'),
    );
  }
  console.log(`${ids.length - differing} same, ${differing} different`);
  if (differing > 0) process.exitCode = 1;
}
