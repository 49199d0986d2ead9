import type { Entity } from '@tahini/entity';
import {
  type Connectors,
  type Context,
  type Definition,
  type OutsideSinkDefinition,
  type PublisherDefinition,
  type SourceDefinition,
  type TransformDefinition,
  type z,
} from '@tahini/sdk';
import { closeWithin, systemOf, watches } from './connection';
import type { Plugin } from './plugin';
import { problemOf } from './problems';
import { entitiesOf } from './values';
import { Watch } from './watch';

/** Those that get only the options. The hub calls them as it reads a config, where none may throw. */
const ABOUT_OPTIONS = [
  ...['systemOf', 'sinceDefaults', 'sliceKeys', 'awaitsFullPush', 'dataset'],
  ...['batchSize', 'hasSideEffects', 'rulesBefore', 'resetWarning', 'skipsDeleted'],
];

/** One source, transform or sink of a plugin, during one run. */
class Use<Given extends Partial<Context>> {
  /** What the plugin gets. Its signal also aborts when the hub gives the plugin up. */
  readonly context: Given;
  private readonly watch: Watch;

  private constructor(
    private readonly plugin: Plugin,
    private readonly type: string,
    private readonly given: Given,
  ) {
    this.watch = (given.system && watches.get(given.system)) ?? new Watch(plugin, given.log);
    this.context = { ...given, signal: this.watch.signalWith(given.signal) };
  }

  static async begin<Given extends Partial<Context>>(
    plugin: Plugin,
    type: string,
    given: Given,
  ): Promise<Use<Given>> {
    await plugin.ready();
    return new Use(plugin, type, given);
  }

  call<Result>(method: string, work: () => Promise<Result> | Result): Promise<Result> {
    const limits = { signal: this.given.signal, timeoutMs: this.plugin.timeoutMs };
    return this.watch.call(`"${this.type}".${method}`, work, limits);
  }

  close(close: () => unknown): Promise<void> {
    return closeWithin(this.plugin, `"${this.type}".close`, close);
  }

  /** The time limit holds for each item. */
  async *stream<Item, Taken>(
    method: string,
    open: () => AsyncIterable<Item> | Iterable<Item>,
    take: (item: Item) => Taken,
  ): AsyncGenerator<Taken> {
    const items = (async function* () {
      for await (const item of open()) yield take(item);
    })();
    try {
      for (;;) {
        const next = await this.call(method, () => items.next());
        if (next.done) return;
        yield next.value;
      }
    } finally {
      // One that is stuck in a step gets to its "finally" only if that step ends.
      if (this.context.signal!.aborted) items.return(undefined).catch(() => undefined);
      else await this.close(() => items.return(undefined));
    }
  }
}

function checked<Own extends Definition<z.ZodObject>>(plugin: Plugin, definition: Own): Own {
  const methods = definition as unknown as Record<string, ((options: object) => unknown) | undefined>;
  return {
    ...definition,
    check(options) {
      for (const method of ['check', ...ABOUT_OPTIONS]) {
        try {
          methods[method]?.(options);
        } catch (error) {
          throw problemOf(plugin.id, `"${definition.type}".${method}`, error);
        }
      }
    },
  };
}

const sourceOf = (plugin: Plugin, source: SourceDefinition): SourceDefinition => ({
  ...checked(plugin, source),
  async *read(options, context) {
    const use = await Use.begin(plugin, source.type, context);
    yield* use.stream('read', () => source.read(options, use.context), entitiesOf);
  },
});

function resultsOf(given: unknown, count: number): Entity[][] {
  if (Array.isArray(given) && given.length === count) return Array.from(given, entitiesOf);
  throw new Error(`It must give one list of entities for each of the ${count} that it was given.`);
}

const transformOf = (plugin: Plugin, transform: TransformDefinition): TransformDefinition => ({
  ...checked(plugin, transform),
  async open(options, context) {
    const use = await Use.begin(plugin, transform.type, context);
    const own = await use.call('open', () => transform.open(options, use.context));
    return {
      apply: (entities) =>
        use.call('apply', async () => resultsOf(await own.apply(entities), entities.length)),
      close: () => use.close(() => own.close?.()),
    };
  },
});

const sinkOf = (plugin: Plugin, sink: OutsideSinkDefinition): OutsideSinkDefinition => ({
  ...checked(plugin, sink),
  async open(options, context) {
    const use = await Use.begin(plugin, sink.type, context);
    const own = await use.call('open', () => sink.open(options, use.context));
    return {
      send: (entities) => use.call('send', () => own.send(entities)),
      finish: (outcome) => use.call('finish', () => own.finish?.(outcome)),
      close: () => use.close(() => own.close?.()),
    };
  },
});

const publisherOf = (plugin: Plugin, publisher: PublisherDefinition): PublisherDefinition => ({
  ...checked(plugin, publisher),
  publish(options, batches) {
    const { type } = publisher;
    const { headers, body } = new Watch(plugin).now(`"${type}".publish`, () =>
      publisher.publish(options, batches),
    );
    async function* chunks(): AsyncGenerator<string | Uint8Array> {
      const use = await Use.begin(plugin, type, {});
      yield* use.stream(
        'publish',
        () => body,
        (chunk) => chunk,
      );
    }
    return { headers, body: chunks() };
  },
});

/** The plugin's connectors as the hub runs them: after `init`, within time limits, and with their results checked. */
export function connectorsOf(plugin: Plugin, revision?: string): Connectors {
  const { sources = [], transforms = [], sinks = [] } = plugin.module;
  return {
    systems: plugin.manifest.system ? [systemOf(plugin)] : [],
    sources: sources.map((source) => ({ ...sourceOf(plugin, source), revision })),
    transforms: transforms.map((transform) => ({ ...transformOf(plugin, transform), revision })),
    sinks: sinks.map((sink) =>
      sink.kind === 'publisher' ? publisherOf(plugin, sink) : sinkOf(plugin, sink),
    ),
  };
}
