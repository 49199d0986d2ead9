import { type ConnectorStep, type DtlStep, isDtl } from '@tahini/config';
import {
  compileTransform,
  type Environment,
  type JoinIndex,
  seededRandomBytes,
  type Trace,
} from '@tahini/dtl';
import { Datetime, decode, encode, type Entity, isDict, type Value } from '@tahini/entity';
import { type ConfigPath, describePlace, Problem } from '@tahini/problem';
import type { Transformer } from '@tahini/sdk';
import { hashKey } from '@tahini/store';
import { Flow } from '../flow/flow';
import type { Hub } from '../hub';
import { type Draft, unsavedSecret } from './draft';
import { type MemoryIndex, unstoredIndex } from './unstored-indexes';

export interface Calls {
  /** A transform that only reads from a system may call it. Otherwise it gives what it gave before, or is left out. */
  mayCall: boolean;
  /** What systems have answered, as JSON by transform and entity. A rehearsal adds to it. */
  answers?: Map<string, string>;
}

export interface RehearsalOptions extends Calls {
  signal: AbortSignal;
  isTraced?: boolean;
  /** Milliseconds since 1970. Two rehearsals with the same time give the same `now` and `uuid`. */
  time?: number;
  /** Stops after so many of the pipe's steps. */
  stepCount?: number;
}

export interface Outcome {
  entities: Entity[];
  error?: Problem;
}

const usesSecret = ([name, ...args]: Value[]): boolean =>
  typeof name === 'string' &&
  /^(en|de)crypt/.test(name) &&
  args.some((each) => typeof each === 'string' && each.includes('$SECRET('));

/** Whatever a secret goes into could give it away, or decrypt what the user may not read. */
function withoutSecrets(rules: Value, onLeftOut: () => void): Value {
  const inner = (value: Value): Value => withoutSecrets(value, onLeftOut);
  if (isDict(rules))
    return Object.fromEntries(Object.entries(rules).map(([key, each]) => [key, inner(each)]));
  if (!Array.isArray(rules)) return rules;
  if (!usesSecret(rules)) return rules.map(inner);
  onLeftOut();
  return '***';
}

/** Runs a draft's transforms as a pump would, but for all that could change something or show a secret. */
export class Rehearsal {
  /** How the outcome may differ from a run's. */
  readonly notes = new Set<string>();
  private readonly traces = new Map<DtlStep, Map<Entity, Trace>>();
  private flow!: Flow;

  private constructor(
    private readonly hub: Hub,
    private readonly draft: Draft,
    private readonly options: RehearsalOptions,
  ) {}

  static async of<Result>(
    hub: Hub,
    draft: Draft,
    options: RehearsalOptions,
    work: (rehearsal: Rehearsal) => Promise<Result>,
  ): Promise<Result> {
    const rehearsal = new Rehearsal(hub, draft, options);
    const { configs, pipe, plan, datasets } = draft;
    const steps = await Promise.all(
      plan.steps
        .slice(0, options.stepCount)
        .map(async (step) => (isDtl(step) ? rehearsal.tamed(step) : rehearsal.remembered(step))),
    );
    const removes = plan.namespaces.removes && steps.length === plan.steps.length;
    const rehearsed = { ...pipe, plan: { ...plan, steps, namespaces: { ...plan.namespaces, removes } } };
    rehearsal.flow = new Flow(hub, configs, rehearsed, {
      datasets,
      signal: options.signal,
      skipsSideEffects: true,
      showsJoined: true,
    });
    return work(rehearsal).finally(() => rehearsal.flow.close());
  }

  /** Each expression that has run, by its path in the config. */
  get entries(): { path: ConfigPath; value: Value }[] {
    return [...this.traces].flatMap(([step, traces]) =>
      [...traces.values()].flatMap(({ entries }) =>
        entries.map(({ path, value }) => ({ path: [...step.path, ...path], value })),
      ),
    );
  }

  /** The entities as the first transform gets them. */
  inputsOf(entities: Entity[]): Entity[] {
    return this.flow.withNamespaces(entities);
  }

  /** An outcome for each entity. One that fails spoils no other. */
  async run(entities: Entity[]): Promise<Outcome[]> {
    try {
      const batch = await this.flow.transform(entities);
      const outcomes = entities.map((): Outcome => ({ entities: [] }));
      batch.entities.forEach((entity, at) => outcomes[batch.origins[at]!]!.entities.push(entity));
      return outcomes;
    } catch (thrown) {
      const explained = this.flow.explain(thrown);
      // A connector's error may hold a secret. A rule's cannot, and keeps its place.
      const error = thrown instanceof Problem && thrown.message === explained.problem ? thrown : explained;
      if (entities.length === 1 || error.kind === 'unavailable')
        return entities.map(() => ({ entities: [], error }));
      const outcomes: Outcome[] = [];
      for (const entity of entities) outcomes.push(...(await this.run([entity])));
      return outcomes;
    }
  }

  private async tamed(step: DtlStep): Promise<DtlStep> {
    let { compiled } = step;
    if (this.draft.pipe.secretNames.length > 0) {
      const note = (): void =>
        void this.notes.add('Encryption and decryption with a secret are not run: they give "***".');
      compiled = compileTransform(withoutSecrets(step.rules, note), step.options);
    }
    const inMemory = await this.unstored(compiled.indexes);
    const { isTraced, time = Date.now() } = this.options;
    const traces = new Map<Entity, Trace>();
    this.traces.set(step, traces);

    function run(source: Entity, real: Environment, output: Entity[]): boolean {
      const find = (index: JoinIndex, key: string): readonly Entity[] =>
        inMemory.has(index) ? (inMemory.get(index)!.byKey.get(key) ?? []) : real.datasets!.find(index, key);
      const environment: Environment = {
        ...real,
        datasets: { find },
        secret: undefined,
        sleep: () => undefined,
        now: () => Datetime.of(BigInt(time) * 1_000_000n)!,
        randomBytes: seededRandomBytes(hashKey(encode(source._id ?? source)) % 2 ** 31),
      };
      if (!isTraced) return compiled.run(source, environment, output);
      // An entity runs again once its lookups are fetched, and only that last trace counts.
      const trace = compiled.trace(source, environment);
      traces.set(source, trace);
      if (trace.error) throw trace.error;
      for (const entity of trace.entities) output.push(entity);
      return true;
    }
    return { ...step, compiled: { ...compiled, run } };
  }

  private async unstored(indexes: readonly JoinIndex[]): Promise<Map<JoinIndex, MemoryIndex>> {
    const inMemory = new Map<JoinIndex, MemoryIndex>();
    for (const index of indexes) {
      const dataset = this.draft.datasets.get(index.dataset);
      const unstored = dataset && (await unstoredIndex(this.hub.store, dataset, index));
      if (unstored) inMemory.set(index, unstored);
      if (unstored?.searched !== undefined)
        this.notes.add(
          `Until this join has run, it searches only the first ${unstored.searched} entities of "${index.dataset}".`,
        );
    }
    return inMemory;
  }

  private remembered(step: ConnectorStep): ConnectorStep {
    const { definition, path, hasSideEffects } = step;
    const name = `The ${definition.type} transform at ${describePlace({ path })}`;
    if (hasSideEffects) {
      this.notes.add(
        `${name} is left out, since it may change something. If it does not, set "side_effects": false.`,
      );
      return step;
    }
    if (this.draft.hasUnsavedSecret(step)) {
      this.notes.add(unsavedSecret(name).message);
      return { ...step, hasSideEffects: true };
    }
    const hasAddress = Object.entries(step.options).some(([key, value]) => key.endsWith('url') && value);
    const callsOut = step.systemId !== undefined || hasAddress;
    // A template can also work out a secret's name.
    const refuse = (): never => {
      throw unsavedSecret(name);
    };
    const stepKey = this.draft.keyOf(step);
    const keyOf = (entity: Entity): string => `${stepKey} ${hashKey(encode(entity))}`;
    const { mayCall, answers = new Map<string, string>() } = this.options;

    const open: ConnectorStep['definition']['open'] = (options, context) => {
      let real: Transformer | undefined;
      const call = async (entities: readonly Entity[]): Promise<Entity[][]> => {
        real ??= await definition.open(
          options,
          this.draft.isSaved(step) ? context : { ...context, secret: refuse },
        );
        return (await real.apply(entities)).map((given) => given.map((entity) => this.flow.conceal(entity)));
      };
      const apply = async (entities: readonly Entity[]): Promise<Entity[][]> => {
        if (!callsOut) return call(entities);
        const unanswered = entities.filter((entity) => !answers.has(keyOf(entity)));
        if (unanswered.length > 0 && mayCall) {
          const results = await call(unanswered);
          unanswered.forEach((entity, at) => answers.set(keyOf(entity), encode(results[at]!)));
        } else if (unanswered.length > 0) {
          this.notes.add(
            `${name} is left out while you type, since it calls a system. Read the sample again to include it.`,
          );
        }
        return entities.map((entity) => decode(answers.get(keyOf(entity)) ?? encode([entity])) as Entity[]);
      };
      return { apply, close: async () => real?.close?.() };
    };
    return { ...step, definition: { ...definition, open } };
  }
}
