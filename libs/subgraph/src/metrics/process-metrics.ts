import { Histogram, Registry } from 'prom-client';
import type { Hub } from '@tahini/engine';
import { addFigure } from './figure';

/** Every label comes from a closed set: a route is its pattern, and never a path that a caller chose. */
export const requestSeconds = new Histogram({
  name: 'tahini_http_request_duration_seconds',
  help: 'How long this process took to answer requests.',
  labelNames: ['method', 'route', 'status'] as const,
  buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
  registers: [],
});

/** prom-client's default metrics would sample the event loop a hundred times a second, even in an idle hub. */
export function processMetrics({ plugins }: Hub): Registry {
  const registry = new Registry();
  registry.registerMetric(requestSeconds);
  const add = addFigure.bind(undefined, registry);
  const { user, system } = process.cpuUsage();
  add('tahini_build_info', 'The version of this process.', [
    [{ version: process.env.TAHINI_VERSION ?? '', node: process.versions.node }, 1],
  ]);
  add('process_cpu_seconds_total', 'CPU time of all threads.', (user + system) / 1e6);
  add('process_resident_memory_bytes', 'Resident memory of all threads.', process.memoryUsage.rss());
  add('process_start_time_seconds', 'When the process started.', performance.timeOrigin / 1000);
  add(
    'tahini_event_loop_busy_seconds_total',
    'Time in which the thread that answers requests was busy.',
    performance.eventLoopUtilization().active / 1000,
  );
  add('tahini_plugins_not_loaded', 'Plugins that this process has failed to load.', plugins.failures.length);
  return registry;
}
