import { fileURLToPath } from 'node:url';
import { compileExpression } from '@tahini/dtl';
import { decode, encode, type Entity, type Value } from '@tahini/entity';
import { didYouMean, Problem } from '@tahini/problem';
import type { Connection, Context, Cursor, Definition, JsonObject, SourceContext, z } from '@tahini/sdk';
import { type NodeOutcome, type NodeTrial, tryNode } from './kit-node';
import { KitSystem, parsed } from './kit-system';
import type { Plugin } from './plugin';
import { Plugins } from './plugins';

export interface KitOptions {
  /** For `init`, over the manifest's. Give values where those name variables or secrets. */
  properties?: JsonObject;
  /** The options of the system, with its secrets as they are. Add `type` for one that is built in. */
  system?: JsonObject;
}

/** Runs a plugin's parts with the hub's checks and time limits. Options are checked, and get their defaults. */
export interface PluginKit {
  /** All that the plugin has logged. */
  readonly log: readonly string[];
  /** Gives what the connection's `test` says. */
  testSystem(): Promise<string>;
  read(type: string, options?: JsonObject, from?: { since?: Cursor }): Promise<Entity[]>;
  transform(type: string, options: JsonObject, entities: readonly Entity[]): Promise<Entity[]>;
  /** As a first, full run does. */
  send(type: string, options: JsonObject, entities: readonly Entity[]): Promise<void>;
  /** Evaluates a DTL expression, with `source` as `_S`. */
  evaluate(expression: Value, source?: Entity): Promise<Value>;
  /** Throws unless each example of each function gives what it says. */
  checkExamples(): Promise<void>;
  /** Logs in, creates the project and the task, and runs the node to its end. A failure is an outcome. */
  runNode(type: string, config?: JsonObject, trial?: NodeTrial): Promise<NodeOutcome>;
}

function named<Named>(all: readonly Named[], type: string, nameOf: (each: Named) => string): Named {
  const found = all.find((each) => nameOf(each) === type);
  if (found) return found;
  throw new Problem('unknown-type', {
    problem: `The plugin has no "${type}" of that kind.`,
    remedy: didYouMean(type, all.map(nameOf)),
  });
}

const onlyInHub = (what: string) => (): never => {
  throw new Problem('only-in-hub', { problem: `A source has ${what} only in a hub.` });
};

const stamp = (): Promise<bigint> => Promise.resolve(BigInt(Date.now()) * 1_000_000n);

class Kit implements PluginKit {
  readonly log: string[] = [];
  private readonly plugin: Plugin;
  private readonly system: KitSystem;

  constructor(
    private readonly plugins: Plugins,
    { properties, system }: KitOptions,
  ) {
    this.plugin = plugins.loaded[0]!;
    Object.assign(this.plugin.found.properties, properties);
    plugins.serve({ log: (_, message) => this.log.push(message) });
    this.system = new KitSystem(plugins, this.plugin, system, (message) => void this.log.push(message));
  }

  testSystem(): Promise<string> {
    return this.system.use(true, (connection) => connection!.test(new AbortController().signal));
  }

  read(type: string, given: JsonObject = {}, { since }: { since?: Cursor } = {}): Promise<Entity[]> {
    return this.using(this.plugins.connectors.sources, type, given, async (source, options, context) => {
      const entities: Entity[] = [];
      const ofSource: SourceContext = {
        ...context,
        since,
        isChronological: false,
        files: { read: onlyInHub('files') },
        datasets: { read: onlyInHub('datasets') },
        resumeFrom: () => undefined,
        skipSlice: onlyInHub('slices'),
      };
      for await (const batch of source.read(options, ofSource))
        for (const entity of batch) entities.push(entity);
      return entities;
    });
  }

  transform(type: string, given: JsonObject, entities: readonly Entity[]): Promise<Entity[]> {
    return this.using(
      this.plugins.connectors.transforms,
      type,
      given,
      async (transform, options, context) => {
        const transformer = await transform.open(options, context);
        try {
          return (await transformer.apply(entities)).flat();
        } finally {
          await transformer.close?.();
        }
      },
    );
  }

  send(type: string, given: JsonObject, entities: readonly Entity[]): Promise<void> {
    const sinks = this.plugins.connectors.sinks.filter((sink) => sink.kind === 'outside');
    return this.using(sinks, type, given, async (sink, options, context) => {
      const sender = await sink.open(options, { ...context, isFull: true, isFirst: true, stamp });
      const size = sink.batchSize?.(options) ?? entities.length;
      try {
        for (let at = 0; at < entities.length; at += size) await sender.send(entities.slice(at, at + size));
        await sender.finish?.({ isComplete: true });
      } finally {
        await sender.close?.();
      }
    });
  }

  async evaluate(expression: Value, source: Entity = {}): Promise<Value> {
    await this.plugins.readyFunctions(this.plugin.manifest.functions);
    return compileExpression(expression).evaluate(source);
  }

  async checkExamples(): Promise<void> {
    for (const [call, gives] of this.plugin.module.functions?.flatMap(({ examples }) => examples) ?? []) {
      const given = encode(await this.evaluate(decode(call)));
      if (given !== encode(decode(gives)))
        throw new Problem('wrong-example', { problem: `${call} gives ${given}, and not ${gives}.` });
    }
  }

  runNode(type: string, config: JsonObject = {}, trial: NodeTrial = {}): Promise<NodeOutcome> {
    const node = named(this.plugin.nodes, type, ({ manifest }) => manifest.type);
    return this.system.use(node.systems.length > 0, (connection, system) =>
      tryNode(node, { config: parsed(node.config, config), connection, system, lines: this.log }, trial),
    );
  }

  private async using<Own extends Definition<z.ZodObject>, Result>(
    definitions: readonly Own[],
    type: string,
    given: JsonObject,
    work: (definition: Own, options: Record<string, unknown>, context: Context) => Promise<Result>,
  ): Promise<Result> {
    const definition = named(definitions, type, (each) => each.type);
    const options = parsed(definition.config, given);
    definition.check?.(options);
    const { secret, log } = this.system;
    const contextOf = (system?: Connection): Context => ({
      system,
      pipeId: 'test',
      signal: new AbortController().signal,
      secret,
      conceal: (entity) => entity,
      log,
    });
    const hasSystem = definition.needsSystem ?? (!!definition.systems && this.system.isGiven);
    return this.system.use(hasSystem, (connection) => work(definition, options, contextOf(connection)));
  }
}

export async function openKit(folder: string | URL, options: KitOptions = {}): Promise<PluginKit> {
  const plugins = await Plugins.load([typeof folder === 'string' ? folder : fileURLToPath(folder)]);
  const [failure] = plugins.failures;
  if (!failure) return new Kit(plugins, options);
  throw new Problem('plugin-not-loaded', {
    problem: `The plugin "${failure.name}" is not loaded. ${failure.message}`,
  });
}
