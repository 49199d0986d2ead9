import { didYouMean, Problem } from '@tahini/problem';
import type { Connectors } from '@tahini/sdk';
import type { Component } from './component';
import type { ConfigDocument } from './config-document';
import type { NamedKind } from './config-kinds';
import { asProblem, type Finding, isObstacle } from './findings';
import { checkIndexTopics, type IndexTopics } from './index-topics';
import { checkSurroundings, type MappingConfig, readMapping } from './mapping';
import { type Defaults, readMetadata } from './metadata';
import { componentsOf, type Pipe, type PipePlan } from './pipe';
import { PipeGraph } from './pipe-graph';
import { readPipe } from './pipe-variants';
import { checkReferences } from './references';
import { readRunset, type Runset } from './runset';
import { RunsetPipes } from './runset-pipes';
import { checkRunset, checkSchedule, checkWorkingSet } from './runset-references';
import { readSchedule, type Schedule } from './schedule';
import { readSystem, type System } from './system';
import { mayNameVariables, type Variables } from './variables';
import { readWorkingSet, type WorkingSet } from './working-set';

export interface CatalogContents {
  documents: readonly ConfigDocument[];
  variables: Variables;
  /** The hub is a copy that is tried beside its original, so nothing in it starts by itself. */
  isTrial?: boolean;
  /** During a run of a runset: its pipes, and the values that they get. */
  run?: { pipeIds: readonly string[]; values: Variables };
}

/** What each kind of config is read into. */
export interface ConfigsByKind {
  pipe: Pipe;
  system: System;
  mapping: MappingConfig;
  runset: Runset;
  schedule: Schedule;
  'working-set': WorkingSet;
}

const byId = <Item extends { id: string }>(items: Item[]): Map<string, Item> =>
  new Map(items.sort((a, b) => (a.id < b.id ? -1 : 1)).map((item) => [item.id, item]));

const isSame = (known: ConfigDocument, { text, file }: ConfigDocument): boolean =>
  known.text === text && known.file == file;

/** Every config of a hub, read and checked, at one moment. */
export class Catalog {
  /** One that a runset owns is here as the runset is meant to run it. */
  readonly pipes: ReadonlyMap<string, Pipe>;
  /** The pipes as they are with any other working set, or a schedule's parameters. */
  readonly variants: readonly Pipe[];
  readonly systems: ReadonlyMap<string, System>;
  readonly graph: PipeGraph;
  /** The datasets that nodes keep tables as, each with how many tables that is. */
  readonly tableDatasets: Map<string, number> = new Map();
  /** No pump or runset starts by itself. */
  readonly areSchedulesOff: boolean;
  readonly loadsMicroservicesEagerly: boolean;
  readonly defaults: Defaults;
  /** Where in Kafka index requests arrive, if they do. */
  readonly indexTopics?: IndexTopics;
  private readonly byKind: { [Kind in NamedKind]: ReadonlyMap<string, ConfigsByKind[Kind]> };
  private readonly owned: RunsetPipes;
  private readonly metadataFindings: readonly Finding[];
  /** What the reading of a config depends on. */
  private readonly context: { defaults: string; variables: string };
  private lastRun?: { key: string; catalog: Catalog };

  /** Pipes that `earlier` has already compiled are not compiled again. */
  constructor(
    readonly contents: CatalogContents,
    private readonly connectors: Connectors,
    earlier?: Catalog,
  ) {
    const { documents, variables, isTrial = false } = contents;
    const ofKind = (kind: string): ConfigDocument[] => documents.filter((document) => document.kind === kind);
    const [metadata] = ofKind('metadata');
    const { defaults, areSchedulesOff, indexTopics, findings } = readMetadata(metadata, variables);
    this.indexTopics = isTrial ? undefined : indexTopics;
    this.areSchedulesOff = isTrial || areSchedulesOff;
    this.loadsMicroservicesEagerly = defaults.eager_load_microservices;
    this.defaults = defaults;
    this.context = { defaults: JSON.stringify(defaults), variables: JSON.stringify([...variables]) };
    const reusable = earlier?.context.defaults === this.context.defaults ? earlier : undefined;
    const readsSame = (known: ConfigDocument, document: ConfigDocument): boolean =>
      isSame(known, document) &&
      (reusable?.context.variables === this.context.variables || !mayNameVariables(known.text));
    const mappings = byId(
      ofKind('mapping').map((document) => {
        const known = reusable?.all('mapping').get(document.id);
        return known && readsSame(known.document, document)
          ? { ...known, document }
          : readMapping(document, variables);
      }),
    );
    const isKept = (id: string): boolean => {
      const [known, now] = [reusable?.all('mapping').get(id), mappings.get(id)];
      return known && now ? readsSame(known.document, now.document) : known === now;
    };
    const read = (document: ConfigDocument): Pipe => {
      const known = reusable?.pipes.get(document.id);
      return known && readsSame(known.document, document) && known.mappingIds.every(isKept)
        ? { ...known, document }
        : readPipe(document, { variables, defaults, connectors, mappings });
    };
    const ofRunsets = {
      runset: byId(ofKind('runset').map((document) => readRunset(document, variables, connectors.nodes))),
      schedule: byId(ofKind('schedule').map((document) => readSchedule(document, variables))),
      'working-set': byId(ofKind('working-set').map((document) => readWorkingSet(document, variables))),
    };
    for (const { nodes } of ofRunsets.runset.values())
      for (const id of nodes.flatMap(({ datasets }) => Object.values(datasets)))
        this.tableDatasets.set(id, (this.tableDatasets.get(id) ?? 0) + 1);
    this.owned = new RunsetPipes(ofRunsets);
    const inRun = new Set(contents.run?.pipeIds);
    const given = (id: string): Variables =>
      inRun.has(id) ? contents.run!.values : this.owned.intendedFor(id);
    this.pipes = byId(ofKind('pipe').map((document) => read(document).withValues(given(document.id))));
    this.variants = this.owned.variantsOf(this.pipes);
    this.systems = byId(ofKind('system').map((document) => readSystem(document, variables, connectors)));
    this.metadataFindings = indexTopics
      ? [...findings, ...checkIndexTopics(metadata!, indexTopics, this.systems)]
      : findings;
    this.byKind = {
      pipe: this.pipes,
      system: this.systems,
      mapping: mappings,
      ...ofRunsets,
    };
    this.graph = new PipeGraph([...this.pipes.values()], this.variants);
  }

  /** The catalog as it would be with other contents. */
  with(contents: Partial<CatalogContents>): Catalog {
    return new Catalog({ ...this.contents, ...contents }, this.connectors, this);
  }

  /** The catalog as the steps of a runset's run see it. They share one, since making it takes a look at every pipe. */
  during({ pipeIds, values }: NonNullable<CatalogContents['run']>): Catalog {
    const key = JSON.stringify([pipeIds, [...values]]);
    if (this.lastRun?.key !== key) this.lastRun = { key, catalog: this.with({ run: { pipeIds, values } }) };
    return this.lastRun.catalog;
  }

  /** In the order of their ids. */
  all<Kind extends NamedKind>(kind: Kind): ReadonlyMap<string, ConfigsByKind[Kind]> {
    return this.byKind[kind];
  }

  get<Kind extends NamedKind>(kind: Kind, id: string): ConfigsByKind[Kind] {
    const config = this.all(kind).get(id);
    if (config) return config;
    throw new Problem(`unknown-${kind}`, {
      kind: 'missing',
      problem: `There is no ${kind} "${id}".`,
      remedy: didYouMean(id, this.all(kind).keys()),
    });
  }

  pipe(id: string): Pipe {
    return this.get('pipe', id);
  }

  system(id: string): System {
    return this.get('system', id);
  }

  /** A pipe that has any runs only with them. */
  ownersOf(pipeId: string): readonly Runset[] {
    return this.owned.ownersOf(pipeId);
  }

  /** A config's own findings, and those about what it refers to. */
  findingsOf({ kind, id }: Pick<ConfigDocument, 'kind' | 'id'>): readonly Finding[] {
    if (kind === 'metadata') return this.metadataFindings;
    if (kind === 'runset') return checkRunset(this, this.get(kind, id));
    if (kind === 'schedule') return checkSchedule(this, this.get(kind, id));
    if (kind === 'working-set') return checkWorkingSet(this, this.get(kind, id));
    if (kind === 'mapping')
      return [...this.get(kind, id).findings, ...checkSurroundings(this, this.get(kind, id))];
    if (kind !== 'pipe') return this.get(kind, id).findings;
    return [
      ...this.pipe(id).findings,
      ...checkReferences(this.pipe(id), this.systems, this.graph, this.tableDatasets),
    ];
  }

  canRun(pipe: Pipe): boolean {
    return !!pipe.plan && componentsOf(pipe.plan).every((component) => this.hasSystem(component));
  }

  /** The finding that keeps the pipe from running, if there is one. */
  obstacleOf(pipe: Pipe): Problem | undefined {
    if (this.canRun(pipe)) return undefined;
    const ofSystem = pipe.systemIds.flatMap((id) => this.systems.get(id)?.findings ?? []);
    const own = [...pipe.findings, ...checkReferences(pipe, this.systems, this.graph, this.tableDatasets)];
    return asProblem((pipe.plan ? [...ofSystem, ...own] : own).find(isObstacle)!);
  }

  /** Throws the pipe's obstacle, if it has one. */
  planOf(pipe: Pipe): PipePlan {
    const obstacle = this.obstacleOf(pipe);
    if (obstacle) throw obstacle;
    return pipe.plan!;
  }

  /** The pipe, for reading its output. An outside sink that cannot be used is no obstacle to that. */
  withoutSink(pipe: Pipe): Pipe {
    if (this.canRun(pipe) || pipe.sinkType === 'dataset') return pipe;
    const { contents, defaults, connectors } = this;
    const standIn = connectors.sinks.find(({ type }) => type === 'null');
    return readPipe(pipe.document, {
      variables: contents.variables,
      defaults,
      connectors,
      mappings: this.all('mapping'),
      standIn,
    }).withValues(pipe.values);
  }

  private hasSystem({ systemId, definition }: Component): boolean {
    if (systemId === undefined) return true;
    const type = this.systems.get(systemId)?.component?.definition.type;
    return type !== undefined && definition.systems!.includes(type);
  }
}
