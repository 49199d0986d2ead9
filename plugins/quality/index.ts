import {
  defineNode,
  definePlugin,
  type Entity,
  fieldAt,
  type NodeContext,
  plainText,
  type Row,
} from 'tahini/sdk';
import { type Check, checksOf, type Rule, timeOf } from './checks';
import { type Extent, keyFailures, passesFor } from './key-pass';

/** The place is stored after each slice of so long, which is all that a restart loses. */
const SLICE_MS = 1000;
const MOST_LISTED = 100_000;
const LISTED_VALUE = 200;

interface Config {
  dataset: string;
  rules: Rule[];
  min_count?: number;
  max_count?: number;
  listed: number;
}

/** The work is the hub's own, so the handle is its checkpoint. */
interface Handle {
  startedAt: number;
  /** The first is the one that is checked. */
  extents: Extent[];
  /** The offset up to which the entities have been checked one by one. */
  after: number;
  read: number;
  /** Of the passes for `unique` and `in_dataset`, which follow. */
  passesDone: number;
  /** For each check, its failures, or for an age the newest time. */
  tallies: (number | null)[];
}

interface Verdict {
  field: string | null;
  check: string;
  outcome: 'passed' | 'warning' | 'failed';
  failures: number | null;
  found: string;
}

type Context = NodeContext<Config>;
type Pass = { at: number; failures: () => AsyncIterable<Entity> };

const counted = (count: number): string => count.toLocaleString('en');
const checksIn = async ({ rules }: Config): Promise<Check[]> =>
  (await Promise.all(rules.map(checksOf))).flat();

function passesOf({ datasets }: Context, checks: Check[], { extents }: Handle): Pass[] {
  return checks.flatMap((check, at) => {
    const target =
      check.kind === 'reference'
        ? extents.find(({ id }) => id === check.datasetId)
        : check.kind === 'unique' && extents[0];
    if (!target) return [];
    return Array.from({ length: passesFor(target) }, (_, pass) => ({
      at,
      failures: () => keyFailures(datasets, check, extents[0]!, target, pass),
    }));
  });
}

async function scanSlice({ datasets }: Context, checks: Check[], handle: Handle): Promise<void> {
  const [{ id, end }, { tallies }] = [handle.extents[0]!, handle];
  const until = Date.now() + SLICE_MS;
  for await (const { entities, offset } of datasets.read(id, { after: handle.after, upTo: end })) {
    for (const [at, check] of checks.entries()) {
      for (const entity of check.kind === 'value' || check.kind === 'age' ? entities : []) {
        const value = fieldAt(entity, check.rule.field);
        if (check.kind === 'value') tallies[at]! += Number(!check.holds(value));
        else if (timeOf(value) > (tallies[at] ?? -Infinity)) tallies[at] = timeOf(value);
      }
    }
    [handle.after, handle.read] = [offset, handle.read + entities.length];
    if (Date.now() >= until) return;
  }
  handle.after = end;
}

function verdictsOf(
  { min_count: least, max_count: most }: Config,
  checks: Check[],
  { read, tallies, startedAt }: Handle,
): Verdict[] {
  const ofCount = (check: string, holds: boolean): Verdict => ({
    field: null,
    check,
    outcome: holds ? 'passed' : 'failed',
    failures: null,
    found: `it has ${counted(read)}`,
  });
  const ofCheck = (check: Check, at: number): Verdict => {
    const [{ field, tolerance = 0, warn_only }, tally] = [check.rule, tallies[at] ?? null];
    const holds =
      check.kind === 'age'
        ? tally !== null && startedAt - tally <= check.hours * 3_600_000
        : 100 * tally! <= tolerance * read;
    const newest = tally === null ? 'it has no time' : `the newest is ${new Date(tally).toISOString()}`;
    return {
      field,
      check: check.words,
      outcome: holds ? 'passed' : warn_only ? 'warning' : 'failed',
      failures: check.kind === 'age' ? null : tally,
      found: check.kind === 'age' ? newest : `${counted(tally!)} of ${counted(read)} fail`,
    };
  };
  return [
    ...(least === undefined ? [] : [ofCount(`has at least ${counted(least)} entities`, read >= least)]),
    ...(most === undefined ? [] : [ofCount(`has at most ${counted(most)} entities`, read <= most)]),
    ...checks.map(ofCheck),
  ];
}

function inWords(verdicts: Verdict[], outcome: Verdict['outcome']): string {
  const some = verdicts.filter((each) => each.outcome === outcome);
  const named = some
    .slice(0, 3)
    .map(({ field, check, found }) => `${field ?? 'the dataset'} ${check} (${found})`);
  return named.join('; ') + (some.length > 3 ? `; and ${some.length - 3} more` : '');
}

/** They are looked for again, so that the handle stays small. It reads no further than to the last that it lists. */
async function* failureRows(context: Context, checks: Check[], handle: Handle): AsyncGenerator<Row> {
  const { id, end } = handle.extents[0]!;
  const failing = checks.filter(({ kind }, at) => kind !== 'age' && handle.tallies[at]).length;
  const most = Math.min(context.config.listed, Math.floor(MOST_LISTED / failing));
  const left = checks.map(({ kind }, at) => (kind === 'age' ? 0 : Math.min(handle.tallies[at]!, most)));
  function rowOf(at: number, entity: Entity): Row {
    const { rule, words } = checks[at]!;
    const value = fieldAt(entity, rule.field) ?? null;
    const text = plainText(value);
    left[at]!--;
    return {
      entity: entity._id,
      field: rule.field,
      check: words,
      value: text.length > LISTED_VALUE ? `${text.slice(0, LISTED_VALUE)}…` : value,
    };
  }
  const isScanning = (): boolean => checks.some(({ kind }, at) => kind === 'value' && left[at]! > 0);
  for await (const { entities } of isScanning() ? context.datasets.read(id, { upTo: end }) : []) {
    for (const entity of entities)
      for (const [at, check] of checks.entries())
        if (check.kind === 'value' && left[at]! > 0 && !check.holds(fieldAt(entity, check.rule.field)))
          yield rowOf(at, entity);
    if (!isScanning()) break;
  }
  for (const { at, failures } of passesOf(context, checks, handle)) {
    for await (const entity of left[at]! > 0 ? failures() : []) {
      yield rowOf(at, entity);
      if (left[at] === 0) break;
    }
  }
}

async function submit({ config, datasets }: Context): Promise<Handle> {
  const checks = await checksIn(config);
  const ids = new Set([config.dataset, ...config.rules.flatMap((rule) => rule.in_dataset ?? [])]);
  const extents = await Promise.all(
    Array.from(ids, async (id) => ({ id, ...(await datasets.describe(id)) })),
  );
  const tallies = checks.map(({ kind }) => (kind === 'age' ? null : 0));
  return { startedAt: Date.now(), extents, after: -1, read: 0, passesDone: 0, tallies };
}

const check = defineNode<Config, undefined, Handle>({
  validate: ({ config: { rules, min_count, max_count } }) =>
    rules.length === 0 && (min_count ?? max_count) === undefined
      ? 'It has no rules, so it would check nothing.'
      : undefined,
  submit,
  find: submit,

  async status(context, handle) {
    const checks = await checksIn(context.config);
    const [{ id, end, count }, passes] = [handle.extents[0]!, passesOf(context, checks, handle)];
    const pass = passes[handle.passesDone];
    if (handle.after < end) await scanSlice(context, checks, handle);
    else if (pass) {
      const failures = pass.failures()[Symbol.asyncIterator]();
      while (!(await failures.next()).done) handle.tallies[pass.at]!++;
      handle.passesDone++;
    } else {
      const verdicts = verdictsOf(context.config, checks, handle);
      const [failed, warned] = [inWords(verdicts, 'failed'), inWords(verdicts, 'warning')];
      return {
        state: failed ? 'failed' : 'succeeded',
        progress: 1,
        log: [`Checked ${counted(handle.read)} entities of "${id}".`],
        warning: warned ? `"${id}" fails: ${warned}.` : undefined,
        error: failed ? `"${id}" fails: ${failed}.` : undefined,
      };
    }
    const progress = (handle.read / Math.max(1, count) + handle.passesDone) / (1 + passes.length);
    return { state: 'running', handle, progress, askAgainInMs: 0 };
  },

  async result(context, handle) {
    const checks = await checksIn(context.config);
    await context.results.table(
      'summary',
      verdictsOf(context.config, checks, handle).map((each) => ({ ...each })),
    );
    await context.results.table('failures', failureRows(context, checks, handle), [
      'entity',
      'field',
      'check',
      'value',
    ]);
  },
});

export default definePlugin({ nodes: { 'quality.check': check } });
