import {
  Decimal,
  defineNode,
  definePlugin,
  fieldAt,
  isNumeric,
  type NodeContext,
  plainText,
  Problem,
  toDecimal,
} from 'tahini/sdk';
import { type Chart, COLOURS, draw } from './draw';
import { type Period, Periods } from './periods';
import { type Aggregate, Tally } from './tally';

const MOST_GROUPS = 200_000;
const LONGEST_NAME = 200;
const [NONE, OTHERS] = ['(none)', '(others)'];

interface Config {
  dataset: string;
  by: string;
  value?: string;
  aggregate: Aggregate;
  period?: Period;
  time_zone: string;
  series?: string;
  kind?: Chart['kind'];
  top: number;
  title?: string;
}

interface Group {
  label: string;
  series: string;
  tally: Tally;
}

const keyOf = (label: string, series: string): string => `${label.length} ${label}${series}`;

async function groupsOf(
  context: NodeContext<Config>,
  aggregate: Aggregate,
  periods?: Periods,
): Promise<Group[]> {
  const { config, datasets, progress, log } = context;
  const { count, end } = await datasets.describe(config.dataset);
  const groups = new Map<string, Group>();
  let [read, used, named] = [0, 0, 0];
  for await (const { entities } of datasets.read(config.dataset, { upTo: end })) {
    for (const entity of entities) {
      const nameIn = (field: string): string =>
        plainText(fieldAt(entity, field)).slice(0, LONGEST_NAME) || NONE;
      const label = periods ? periods.of(fieldAt(entity, config.by)) : nameIn(config.by);
      const given = config.value === undefined ? undefined : fieldAt(entity, config.value);
      const value = isNumeric(given)
        ? toDecimal(given)
        : typeof given === 'string'
          ? Decimal.parse(given.trim())
          : undefined;
      if (label === undefined || (config.value !== undefined && !value)) continue;
      const series = config.series === undefined ? '' : nameIn(config.series);
      const key = keyOf(label, series);
      if (!groups.has(key)) groups.set(key, { label, series, tally: new Tally(aggregate) });
      groups.get(key)!.tally.add(value);
      [used, named] = [used + 1, named + Number(label !== NONE)];
    }
    if (groups.size > MOST_GROUPS)
      throw new Problem('too-many-groups', {
        problem: `There are over ${MOST_GROUPS.toLocaleString('en')} groups.`,
        remedy: 'Group by a field with fewer values, or by a "period".',
      });
    progress((read += entities.length) / count);
  }
  const needs = [
    `${periods ? 'a time' : 'a value'} in "${config.by}"`,
    config.value && `a number in "${config.value}"`,
  ].filter(Boolean);
  if (read > 0 && named === 0)
    throw new Problem('nothing-to-draw', {
      problem: `No entity of "${config.dataset}" has ${needs.join(' and ')}.`,
    });
  if (used < read)
    log(
      `Left out ${(read - used).toLocaleString('en')} entities that lack ${needs.slice(periods ? 0 : 1).join(' or ')}.`,
      'warning',
    );
  return [...groups.values()];
}

/** The largest first. Past `most`, the rest go under one name. */
function ranked(groups: Group[], side: 'label' | 'series', aggregate: Aggregate, most: number): string[] {
  const totals = new Map<string, Tally>();
  for (const group of groups) {
    if (!totals.has(group[side])) totals.set(group[side], new Tally(aggregate));
    totals.get(group[side])!.merge(group.tally);
  }
  const sizes = Array.from(totals, ([name, { drawn = 0 }]) => ({ name, drawn }));
  const names = sizes
    .sort((a, b) => Math.abs(b.drawn) - Math.abs(a.drawn) || a.name.localeCompare(b.name, 'en'))
    .map(({ name }) => name);
  return names.length > most + 1 ? [...names.slice(0, most), OTHERS] : names;
}

const chart = defineNode<Config>({
  isRepeatable: true,
  validate: ({ config: { value, aggregate } }) =>
    value === undefined && aggregate !== 'sum'
      ? `There is no "value" to take the ${aggregate} of.`
      : undefined,
  async execute(context) {
    const { config, results } = context;
    const aggregate = config.value === undefined ? 'count' : config.aggregate;
    const periods = config.period && new Periods(config.period, config.time_zone);
    const kind = config.kind ?? (periods ? 'line' : 'bar');
    const groups = await groupsOf(context, aggregate, periods);

    const times = groups.map(({ label }) => label).sort();
    const labels =
      periods && times[0]
        ? periods.between(times[0], times.at(-1)!)
        : ranked(groups, 'label', aggregate, config.top);
    // Along an axis, names such as years and sizes belong in their own order.
    if (!periods && kind !== 'bar')
      labels.sort(
        (a, b) => Number(a === OTHERS) - Number(b === OTHERS) || a.localeCompare(b, 'en', { numeric: true }),
      );
    const names = ranked(groups, 'series', aggregate, COLOURS.length - 1);
    const cells = labels.map(() => names.map(() => new Tally(aggregate)));
    const places = new Map(labels.map((label, at) => [label, at]));
    for (const { label, series, tally } of groups)
      cells
        .at(places.get(label) ?? -1)!
        .at(names.indexOf(series))!
        .merge(tally);

    const measure = config.value === undefined ? 'count' : `${aggregate} of ${config.value}`;
    const title = config.title ?? `${config.dataset}: ${measure} by ${config.period ?? config.by}`;
    const series = names.map((name, at) => ({ name, values: cells.map((row) => row[at]!.drawn) }));
    await results.image('chart', 'image/svg+xml', draw({ kind, title, labels, series }));
    const rows = labels.flatMap((label, row) =>
      names.map((name, at) => ({
        group: label,
        series: name || undefined,
        [aggregate]: cells[row]![at]!.value ?? null,
      })),
    );
    await results.table('data', rows);
  },
});

export default definePlugin({ nodes: { 'chart.draw': chart } });
