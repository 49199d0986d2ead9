import { Counter, Gauge, type Registry } from 'prom-client';

export type Sample = [labels: Record<string, string>, value: number];

/** Adds values that were just read. By Prometheus's convention, a name that ends in `_total` is a counter's. */
export function addFigure(registry: Registry, name: string, help: string, samples: Sample[] | number): void {
  const all = typeof samples === 'number' ? [[{}, samples] as Sample] : samples;
  if (all.length === 0) return;
  const options = { name, help, labelNames: Object.keys(all[0]![0]), registers: [registry] };
  const metric = name.endsWith('_total') ? new Counter(options) : new Gauge(options);
  for (const [labels, value] of all) metric.inc(labels, value);
}
