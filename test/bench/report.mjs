import { median, percentile } from './measure.mjs';

/** A reference that does less than the whole job, so it is never the best peer. */
export const FLOOR = 'bare COPY';

export const withCommas = (number) => number.toLocaleString('en');
const rounded = (number, digits) => withCommas(Number(number.toPrecision(digits)));

const units = {
  s: (time) => `${time.toFixed(2)} s`,
  ms: (time) => `${(time * 1000).toFixed(1)} ms`,
  MB: (bytes) => `${(bytes / 1e6).toFixed(1)} MB`,
  core: (share) => `${(share * 100).toFixed(1)}% of a core`,
};

function cells(work, { unit, entities, samples }) {
  const { tahini, wall, memory, ...others } = samples;
  const show = (values) => (values ? units[unit](median(values)) : '');
  const ratio = (values) => (median(values) / median(tahini)).toFixed(2);
  const beside = Object.entries(others).sort(([, a], [, b]) => median(a) - median(b));
  const best = beside.find(([name]) => name !== FLOOR);
  return [
    work,
    show(tahini),
    show(wall),
    entities ? rounded(entities / median(tahini), 3) : '',
    memory ? `${Math.round(Math.max(...memory) / 1e6)} MB` : '',
    best ? ratio(best[1]) : '',
    beside.map(([name, values]) => `${name} ${show(values)} (${ratio(values)})`).join(', '),
  ];
}

function table(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const isText = (column) => column === 0 || column === widths.length - 1;
  const rule = widths.map((width, column) => '-'.repeat(width - 1) + (isText(column) ? '-' : ':'));
  const pad = (cell, column) => cell[isText(column) ? 'padEnd' : 'padStart'](widths[column]);
  return rows.toSpliced(1, 0, rule).map((row) => `| ${row.map(pad).join(' | ')} |`);
}

/** Gathers the figures of every round, and what went wrong. */
export class Report {
  faults = [];
  #rows = new Map();
  #outcomes = new Map();
  #comparisons = 0;

  constructor(setting) {
    this.setting = setting;
  }

  /** Figures are `tahini` and `wall`, `memory` in bytes, and any other under the name of who was measured. */
  add(work, figures, { unit = 's', entities } = {}) {
    if (!this.#rows.has(work)) this.#rows.set(work, { unit, entities, samples: {} });
    const { samples } = this.#rows.get(work);
    for (const [name, value] of Object.entries(figures)) (samples[name] ??= []).push(value);
    const shown = Object.entries(figures).map(([name, value]) => `${name} ${rounded(value, 3)}`);
    console.error(`  ${work}: ${shown.join(', ')}`);
  }

  addLatencies(work, times) {
    this.add(`${work}, median`, { tahini: median(times) }, { unit: 'ms' });
    this.add(`${work}, 99th percentile`, { tahini: percentile(times, 99) }, { unit: 'ms' });
  }

  /** Each part of an outcome must equal the first that anyone gave for this work. */
  agree(work, who, outcome) {
    for (const [key, value] of Object.entries(outcome)) {
      const first = this.#outcomes.get(`${work} ${key}`);
      if (!first) this.#outcomes.set(`${work} ${key}`, { who, value });
      else if (first.value === value) this.#comparisons += Number(first.who !== who);
      else this.fail(`${work}: ${who} gave ${key} ${value}, and ${first.who} gave ${first.value}.`);
    }
  }

  fail(message) {
    this.faults.push(message);
    console.error(`FAIL ${message}`);
  }

  /** The works that any of these peers has done too, each with the medians of Tahini and of the fastest. */
  contests(peerNames) {
    return [...this.#rows].flatMap(([work, { samples }]) => {
      const [peerName] = peerNames
        .filter((name) => samples[name])
        .sort((a, b) => median(samples[a]) - median(samples[b]));
      return peerName
        ? { work, tahini: median(samples.tahini), peer: median(samples[peerName]), peerName }
        : [];
    });
  }

  markdown() {
    const head = ['Work', 'Tahini', 'Wall time', 'Entities/s', 'Peak memory', 'Ratio', 'Beside it (ratio)'];
    const rows = Array.from(this.#rows, ([work, row]) => cells(work, row));
    const verdict = this.faults.map((fault) => `FAIL ${fault}`).join('\n');
    return [
      `${this.setting.join(', ')}.\n`,
      ...table([head, ...rows]),
      `\n${verdict || `All ${this.#comparisons} comparisons of counts and digests agreed.`}`,
    ].join('\n');
  }
}
