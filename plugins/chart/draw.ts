/** Okabe and Ito's, which those who see few colours can tell apart. */
export const COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#666666'];

const [WIDTH, MARGIN, PLOT_HEIGHT] = [760, 20, 280];
/** Of a letter at 12 px, about. The picture cannot measure its text. */
const LETTER = 6.8;
const [INK, MUTED, GRID] = ['#1f2328', '#59636e', '#e3e6ea'];

export interface Chart {
  kind: 'bar' | 'column' | 'line';
  title: string;
  labels: string[];
  series: { name: string; values: (number | undefined)[] }[];
}

interface Drawn {
  parts: string[];
  bottom: number;
}

/** XML cannot hold most control characters, even as references. */
const escaped = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, ' ').replace(/[&<>"]/g, (each) => `&#${each.charCodeAt(0)};`);
const clipped = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;
const widthOf = (texts: string[]): number => LETTER * Math.max(0, ...texts.map(({ length }) => length));
const figure = (value: number): string =>
  value.toLocaleString(
    'en',
    Math.abs(value) >= 1e6
      ? { notation: 'compact', maximumSignificantDigits: 4 }
      : { maximumSignificantDigits: 6 },
  );

function tag(name: string, attributes: Record<string, string | number>, content = ''): string {
  const written = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${typeof value === 'number' ? Number(value.toFixed(1)) : value}"`,
  );
  return `<${name}${written.join('')}>${content}</${name}>`;
}

const label = (x: number, y: number, text: string, anchor = 'start', fill = MUTED): string =>
  tag('text', { x, y: y + 4, fill, 'text-anchor': anchor }, escaped(text));

const valuesOf = ({ series }: Chart): number[] =>
  series.flatMap(({ values }) => values.filter((each) => each !== undefined));

/** Round numbers from at most the least to at least the most, with zero among them. */
function ticksOf(values: number[]): number[] {
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = Math.max((most - least) / 5, values.every(Number.isInteger) ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((each) => each * power >= rough) ?? 10);
  const first = Math.floor(least / step);
  return Array.from(
    { length: Math.max(1, Math.ceil(most / step) - first) + 1 },
    (_, at) => (first + at) * step,
  );
}

const scaleOf =
  (least: number, most: number, from: number, to: number) =>
  (value: number): number =>
    from + ((value - least) / (most - least || 1)) * (to - from);

function legend({ series }: Chart, top: number): Drawn {
  if (series.every(({ name }) => !name)) return { parts: [], bottom: top };
  let [x, y] = [MARGIN, top];
  const parts = series.flatMap(({ name }, at) => {
    const text = clipped(name, 30);
    const width = 30 + widthOf([text]);
    if (x + width > WIDTH - MARGIN) [x, y] = [MARGIN, y + 20];
    const left = (x += width) - width;
    return [
      tag('rect', { x: left, y, width: 10, height: 10, rx: 2, fill: COLOURS[at]! }),
      label(left + 15, y + 5, text),
    ];
  });
  return { parts, bottom: y + 28 };
}

function bars(chart: Chart, top: number): Drawn {
  const { series } = chart;
  const [names, values] = [chart.labels.map((each) => clipped(each, 32)), valuesOf(chart)];
  const left = MARGIN + widthOf(names) + 10;
  const x = scaleOf(
    Math.min(0, ...values),
    Math.max(0, ...values),
    left,
    WIDTH - MARGIN - widthOf(values.map(figure)) - 6,
  );
  const thickness = series.length > 1 ? 14 : 18;
  const band = series.length * thickness + 8;
  const parts = names.flatMap((name, row) => [
    label(left - 10, top + row * band + (band - 8) / 2, name, 'end', INK),
    ...series.flatMap(({ values }, at) => {
      const [value, y] = [values[row], top + row * band + at * thickness];
      if (value === undefined) return [];
      const [from, to] = [x(Math.min(0, value)), x(Math.max(0, value))];
      return [
        tag('rect', { x: from, y, width: to - from, height: thickness - 1, rx: 2, fill: COLOURS[at]! }),
        label(to + 6, y + thickness / 2 - 0.5, figure(value)),
      ];
    }),
  ]);
  const bottom = top + names.length * band - 4;
  return {
    parts: [tag('line', { x1: x(0), x2: x(0), y1: top - 4, y2: bottom, stroke: MUTED }), ...parts],
    bottom,
  };
}

function overAxis(chart: Chart, top: number): Drawn {
  const { kind, labels, series } = chart;
  const ticks = ticksOf(valuesOf(chart));
  const [left, right, base] = [MARGIN + widthOf(ticks.map(figure)) + 8, WIDTH - MARGIN, top + PLOT_HEIGHT];
  const y = scaleOf(ticks[0]!, ticks.at(-1)!, base, top);
  const band = (right - left) / labels.length;
  const middle = (at: number): number => left + (at + 0.5) * band;
  const grid = ticks.flatMap((tick) => [
    tag('line', { x1: left, x2: right, y1: y(tick), y2: y(tick), stroke: tick === 0 ? MUTED : GRID }),
    label(left - 8, y(tick), figure(tick), 'end'),
  ]);
  const names = labels.map((each) => clipped(each, 18));
  const every = Math.ceil((widthOf(names) + 8) / band);
  const below = names.flatMap((name, at) => {
    const half = widthOf([name]) / 2;
    return at % every === 0 && middle(at) + half < WIDTH
      ? label(Math.max(middle(at), half), base + 16, name, 'middle')
      : [];
  });
  const marks = series.flatMap(({ values }, index) => {
    const colour = COLOURS[index]!;
    const points = values.flatMap((value, at) =>
      value === undefined ? [] : { at, x: middle(at), y: y(value) },
    );
    const width = (0.8 * band) / series.length;
    if (kind === 'column')
      return points.map(({ x, y: end }) =>
        tag('rect', {
          x: x - 0.4 * band + index * width,
          y: Math.min(end, y(0)),
          width: Math.max(width, 0.3),
          height: Math.abs(end - y(0)),
          fill: colour,
        }),
      );
    const isJoined = (at: number): boolean => values[at] !== undefined;
    const d = points
      .map(({ at, x, y }) => `${isJoined(at - 1) ? 'L' : 'M'}${x.toFixed(1)} ${y.toFixed(1)}`)
      .join('');
    const dotted = points.filter(({ at }) => band > 14 || !(isJoined(at - 1) || isJoined(at + 1)));
    return [
      tag('path', { d, fill: 'none', stroke: colour, 'stroke-width': 2, 'stroke-linejoin': 'round' }),
      ...dotted.map(({ x, y }) => tag('circle', { cx: x, cy: y, r: 3, fill: colour })),
    ];
  });
  return { parts: [...grid, ...below, ...marks], bottom: base + 22 };
}

/** On white, so that it reads the same in a mail and in either theme. */
export function draw(chart: Chart): string {
  const key = legend(chart, 52);
  const plot =
    chart.labels.length === 0
      ? { parts: [label(MARGIN, key.bottom + 8, 'The dataset is empty.')], bottom: key.bottom + 16 }
      : (chart.kind === 'bar' ? bars : overAxis)(chart, key.bottom + 4);
  const height = plot.bottom + MARGIN;
  const parts = [
    tag('title', {}, escaped(chart.title)),
    tag('rect', { width: WIDTH, height, fill: '#fff' }),
    tag(
      'text',
      { x: MARGIN, y: 32, fill: INK, 'font-size': 16, 'font-weight': 600 },
      escaped(clipped(chart.title, 80)),
    ),
    ...key.parts,
    ...plot.parts,
  ];
  const look = { 'font-family': 'Helvetica, Arial, sans-serif', 'font-size': 12, role: 'img' };
  return tag(
    'svg',
    { xmlns: 'http://www.w3.org/2000/svg', width: WIDTH, height, viewBox: `0 0 ${WIDTH} ${height}`, ...look },
    parts.join('\n'),
  );
}
