import { setTimeout as sleep } from 'node:timers/promises';
import { isDtl, parseJson, type Pipe, type PipePlan, placeIn } from '@tahini/config';
import { addNamespaces, type Environment, removeNamespaces } from '@tahini/dtl';
import type { Dict, Entity, Value } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import type { Context, Cursor, SourceContext } from '@tahini/sdk';
import { type Dataset, entityOf, readVersions } from '@tahini/store';
import type { Configs, Hub } from '../hub';
import { completenessLookup } from '../sources/completeness';
import { type PageReading, readSourceLog, type SourceLog } from '../sources/source-log';
import { Credentials } from './credentials';
import { narrowingOf } from './joined-fields';
import { type IndexKey, Joins } from './joins';
import { Parts } from './parts';
import { projectFiles } from './project-files';
import { Batch, type ChainContext, runChain } from './transform-chain';

const DEFAULT_BATCH_SIZE = 2000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const UNDEFINED_TABLE = '42P01';

export const STAGES = ['source', 'before-transforms', 'after-transforms', 'sink'] as const;
export type Stage = (typeof STAGES)[number];

export interface FlowOptions {
  /** The pipe's inputs that exist, as they were when the run began. */
  datasets: ReadonlyMap<string, Dataset>;
  /** What a source over datasets reads. */
  source?: SourceLog;
  signal: AbortSignal;
  runId?: number;
  /** The query of a request to a publisher, which DTL knows as `_B`. */
  bound?: Dict;
  /** Entities pass untouched through a transform that may change something outside. */
  skipsSideEffects?: boolean;
  /** Joined entities are kept whole, to be shown. Otherwise they have only the fields that the rules read. */
  showsJoined?: boolean;
  /** How far `transform` takes the entities. By default to the sink. */
  stage?: Stage;
}

export type ReadRequest = Partial<
  Pick<
    SourceContext,
    'since' | 'body' | 'post' | 'sieve' | 'resumeFrom' | 'noteRemote' | 'slice' | 'skipSlice'
  >
>;

export function offsetOf(since: Cursor | undefined): number | undefined {
  if (since === undefined) return undefined;
  if ((typeof since === 'string' || typeof since === 'number') && /^-?\d{1,15}$/.test(String(since)))
    return Number(since);
  throw new Problem('invalid-since', {
    problem: `${JSON.stringify(since)} is not a place in a dataset.`,
    remedy: 'Give the "_updated" of an entity, which is a whole number.',
  });
}

/** One pass of entities from a pipe's source through its transforms. A pump, a push and a pull each use one, and close it. */
export class Flow {
  /** The most rows that each `hops` with a `trace` name has found. */
  readonly widestHops = new Map<string, number>();
  readonly parts: Parts;
  private readonly credentials: Credentials;
  private joins: Joins;
  private completeness?: ReturnType<typeof completenessLookup>;
  private configTree?: ReturnType<typeof parseJson>;
  private readied?: Promise<void>;
  private unlocked?: Promise<(name: string) => string>;

  constructor(
    private readonly hub: Hub,
    private readonly configs: Configs,
    private readonly pipe: Pipe,
    private readonly options: FlowOptions,
  ) {
    this.joins = new Joins(hub.store, options.datasets, options.signal, (dataset) =>
      options.showsJoined ? undefined : narrowingOf(this.plan, dataset),
    );
    this.credentials = new Credentials(hub);
    this.parts = new Parts(this.credentials, configs.catalog, pipe, options);
  }

  get plan(): PipePlan {
    return this.configs.catalog.planOf(this.pipe);
  }

  /** A batch that fails is tried again in halves, which must repeat as few calls to another system as possible. */
  get largestBatch(): number {
    const sizes = this.plan.steps.map((step) =>
      isDtl(step) ? undefined : step.definition.batchSize?.(step.options),
    );
    return Math.min(...sizes.filter((size) => size !== undefined));
  }

  async *read(from: ReadRequest, reading?: PageReading): AsyncGenerator<Entity[]> {
    const { source, batchSize = DEFAULT_BATCH_SIZE } = this.plan;
    const { options, context } = await this.parts.open(source);
    try {
      for await (const entities of source.definition.read(options, {
        ...this.sourceContext(context, reading),
        ...from,
      })) {
        for (let start = 0; start < entities.length; start += batchSize) {
          this.options.signal.throwIfAborted();
          yield entities.length <= batchSize ? entities : entities.slice(start, start + batchSize);
        }
      }
    } catch (error) {
      // A connection that an outside source has lost must not be taken for the hub's own.
      throw error instanceof Problem || source.definition.dataset ? error : this.explain(error);
    } finally {
      await context.system?.close();
    }
  }

  async transform(entities: Entity[], hooks?: Pick<ChainContext, 'onLookup' | 'retrying'>): Promise<Batch> {
    const { stage = 'sink' } = this.options;
    if (stage === 'source') return new Batch(entities);
    const { namespaces } = this.plan;
    const steps = this.plan.steps.filter(
      (step) => isDtl(step) || !(step.hasSideEffects && this.options.skipsSideEffects),
    );
    const { joins, widestHops } = this;
    const input = new Batch(this.withNamespaces(entities));
    if (stage === 'before-transforms') return input;
    await (this.readied ??= this.hub.plugins.readyFunctions(this.plan.pluginFunctions));
    const previous = await this.previousVersionsOf(input.entities);
    let pause = 0;
    const environment: Environment = {
      datasets: joins,
      bound: this.options.bound,
      secret: await (this.unlocked ??= this.credentials.unlock(this.pipe.secretNames, this.pipe.systemId)),
      completeness: await (this.completeness ??= completenessLookup(
        this.hub.store,
        this.pipe,
        this.options.datasets,
      )),
      previousVersion: ({ _previous: offset }) => previous.get(offset),
      // Waiting in the rule would hold up every run on this thread.
      sleep: (seconds) => (pause += joins.hasMissed ? 0 : seconds),
      traceHops: (name, rows) => widestHops.set(name, Math.max(rows, widestHops.get(name) ?? 0)),
    };
    const dropsLeftOvers = this.options.source?.hasHistory === false && this.pipe.target?.tracksDeletions;
    const output = await runChain(steps, input, {
      environment,
      joins,
      parts: this.parts,
      ...hooks,
      dropsLeftOvers,
    }).catch((error: unknown) => {
      throw error instanceof Problem ? this.located(error) : error;
    });
    if (pause > 0)
      await sleep(Math.min(1000 * pause, LONGEST_TIMER_MS), undefined, { signal: this.options.signal });
    return namespaces.removes && stage === 'sink'
      ? new Batch(output.entities.map(removeNamespaces) as Entity[], output.origins, output.areTargets)
      : output;
  }

  /** The entities that the transforms find in other datasets for this one, with the ids of those datasets. */
  async joinedBy(entity: Entity): Promise<Map<Entity, string>> {
    // Only once all lookups are fetched does a rule make just those that count.
    await this.transform([entity]);
    const found = new Map<Entity, string>();
    this.joins.onFound = ({ dataset }, entities) => entities.forEach((each) => found.set(each, dataset));
    await this.transform([entity]).finally(() => (this.joins.onFound = undefined));
    return found;
  }

  prefetch(lookups: Iterable<IndexKey>): Promise<void> {
    return this.joins.prefetch(lookups);
  }

  /** Lets later lookups see what the pipe has itself just written. */
  rejoin(dataset: Dataset): void {
    this.joins = this.joins.refresh(dataset);
  }

  /** What went wrong, fit to be stored and shown. */
  explain(error: unknown): Problem {
    if ((error as { code?: string }).code === UNDEFINED_TABLE) {
      return new Problem('dataset-deleted', {
        kind: 'conflict',
        problem: 'A dataset was deleted while the pipe used it.',
      });
    }
    return this.credentials.explain(error);
  }

  close(): Promise<void> {
    return this.parts.close();
  }

  /** The entity itself, unless it holds a secret that this pass has used. */
  conceal(entity: Entity): Entity {
    return this.credentials.conceal(entity);
  }

  withNamespaces(entities: Entity[]): Entity[] {
    const { namespaces } = this.plan;
    return namespaces.adds ? entities.map((entity) => addNamespaces(entity, namespaces) as Entity) : entities;
  }

  /** By offset, for `is-changed`, which knows them only on a `dataset` source. */
  private async previousVersionsOf(entities: readonly Entity[]): Promise<Map<Value | undefined, Entity>> {
    const previous = new Map<Value | undefined, Entity>();
    const { sourceType, sourceDatasets } = this.pipe;
    const dataset =
      sourceType === 'dataset' && !this.hub.isFirstLoad && this.options.datasets.get(sourceDatasets[0]!);
    if (!dataset || !this.plan.dtlSteps.some(({ compiled }) => compiled.readsPreviousVersion))
      return previous;
    const offsets = entities.map(({ _previous }) => _previous).filter((offset) => typeof offset === 'number');
    for await (const page of readVersions(this.hub.store, dataset, { offsets })) {
      for (const entity of this.withNamespaces(page.map(entityOf))) previous.set(entity._updated, entity);
    }
    return previous;
  }

  private located({ code, problem, remedy, kind, at }: Problem): Problem {
    const { document } = this.pipe;
    const place = placeIn(document, at?.path ?? [], (this.configTree ??= parseJson(document)));
    return new Problem(code, { problem, remedy, kind, at: place });
  }

  private sourceContext(context: Context, reading?: PageReading): SourceContext {
    const { hub, pipe, options, plan } = this;
    const [first] = plan.steps;
    // An entity that is set aside must be kept whole, since the rules may have changed when it is tried again.
    const isKept = plan.source.continuation !== 'none' || pipe.pump.max_write_errors_in_retry_dataset > 0;
    const isNarrow =
      !isKept && !options.stage && !plan.namespaces.adds && first && isDtl(first) && !first.trigger;
    const needed = isNarrow ? first.compiled.readsField : undefined;
    return {
      ...context,
      isChronological: plan.source.continuation === 'chronological',
      fields: needed && ((name) => name.startsWith('_') || needed(name)),
      files: projectFiles(this.configs.projectFolder, hub.dataDir),
      datasets: {
        read: (since) => readSourceLog(hub.store, options.source, { after: offsetOf(since) }, reading),
      },
      resumeFrom: () => undefined,
      skipSlice(_, cause) {
        throw cause;
      },
    };
  }
}
