import { Problem } from '@tahini/problem';
import type { Connection, PlainConnection, SystemContext, SystemDefinition } from '@tahini/sdk';
import { exampleOf, optionsOf } from './options';
import type { Plugin } from './plugin';
import { Watch } from './watch';

const CLOSE_MS = 5000;
const ASKED_BY_THE_HUB = ['test', 'tables', 'columns', 'proxy'];

/** The work that uses a connection shares its watch, since an error of its socket belongs to that work. */
export const watches = new WeakMap<Connection, Watch>();

/** Also after a failure. By then the outcome is known, so another changes nothing. */
export const closeWithin = (plugin: Plugin, what: string, close: () => unknown): Promise<void> =>
  new Watch(plugin).call(what, close, { timeoutMs: Math.min(CLOSE_MS, plugin.timeoutMs) }).then(
    () => undefined,
    () => undefined,
  );

const plainConnection = (id: string, options: object): PlainConnection<object> => ({
  options,
  test() {
    const problem = `The plugin "${id}" has no way to test a connection.`;
    return Promise.reject(new Problem('no-connection-test', { problem }));
  },
  close: () => Promise.resolve(),
});

function connect(plugin: Plugin, options: object, context: SystemContext): Connection {
  const { id, module, timeoutMs } = plugin;
  const watch = new Watch(plugin, context.log);
  const own = watch.now('connect', () => {
    const made = module.connect ? module.connect(options, context) : plainConnection(id, options);
    if (typeof made?.test === 'function') return made;
    throw new Error('It must give a connection with "test" and "close" at once, and not a promise.');
  });
  // The plugin's connectors use methods of the connection that the hub does not know.
  const connection = new Proxy(Object.create(own) as Connection, {
    get(_, key) {
      if (key === 'close') return () => closeWithin(plugin, 'close', () => own.close());
      const member: unknown = Reflect.get(own, key);
      if (typeof member !== 'function') return member;
      const method = member.bind(own) as (...args: unknown[]) => unknown;
      if (!ASKED_BY_THE_HUB.includes(key as string)) return method;
      return (...args: unknown[]) => {
        const signal = args.find((each) => each instanceof AbortSignal);
        return watch.call(String(key), () => method(...args), { signal, timeoutMs });
      };
    },
    set: (_, key, value) => Reflect.set(own, key, value),
  });
  watches.set(connection, watch);
  return connection;
}

export const systemOf = (plugin: Plugin): SystemDefinition => ({
  type: `system:${plugin.id}`,
  summary: plugin.found.description ?? plugin.manifest.title,
  config: optionsOf(plugin.manifest.system!, 'its system'),
  example: exampleOf(plugin.manifest.system!),
  connect: (options, context) => connect(plugin, options, context),
});
