import type { Component } from '@tahini/config';
import type { Entity } from '@tahini/entity';
import type { Problem } from '@tahini/problem';
import type { Context, OutsideSinkDefinition, Refill, Sender, SinkContext } from '@tahini/sdk';
import type { RunCounts } from '@tahini/store';
import type { Flow } from '../flow/flow';

export const isWanted = ({ _filtered }: Entity): boolean => _filtered !== true;

/** A pipe's outside sink during one run or push. It is opened only when there is something to do. */
export class OutsideSink {
  /** The most entities for one `send`. */
  readonly batchSize: number;
  readonly isAllOrNothing: boolean;
  readonly isFirst: boolean;
  readonly gathersPages: boolean;
  readonly takesUnparsed: boolean;
  /** The system has taken a batch. */
  hasTaken = false;
  private readonly component: Component<OutsideSinkDefinition>;
  private sender?: Sender;
  private refill?: Refill;

  constructor(
    private readonly flow: Flow,
    private readonly occasion: Omit<SinkContext, keyof Context>,
    private readonly counts: RunCounts,
  ) {
    const { definition, options } = (this.component = flow.plan.sink as Component<OutsideSinkDefinition>);
    this.batchSize = definition.batchSize?.(options) ?? Infinity;
    this.isAllOrNothing = definition.isAllOrNothing?.(options, occasion) ?? false;
    this.isFirst = occasion.isFirst;
    this.gathersPages = definition.gathersPages === true && flow.plan.batchSize === undefined;
    const { steps, namespaces } = flow.plan;
    this.takesUnparsed =
      !!definition.takesUnparsed && steps.length === 0 && !namespaces.adds && !namespaces.removes;
  }

  /** `attempt` runs each `send`, and may repeat it. Gives the entities that the system refused one by one. */
  async send(
    entities: readonly Entity[],
    attempt: <Result>(send: () => Promise<Result>) => Promise<Result>,
  ): Promise<Map<Entity, Problem>> {
    const refused = new Map<Entity, Problem>();
    const wanted = entities.filter(isWanted);
    for (let start = 0; start < wanted.length; start += this.batchSize) {
      const batch = wanted.slice(start, start + this.batchSize);
      const refusals = await attempt(() =>
        this.flow.parts.guard(async () => (this.refill ?? (await this.open())).send(batch)),
      );
      this.hasTaken = true;
      for (const { at, problem } of refusals ?? []) refused.set(batch[at]!, problem);
      const taken = refused.size > 0 ? batch.filter((entity) => !refused.has(entity)) : batch;
      this.counts.written += taken.length;
      for (const { _deleted } of taken) if (_deleted === true) this.counts.deleted++;
    }
    return refused;
  }

  async askForRefill(): Promise<Refill | undefined> {
    const { definition, options } = this.component;
    return definition.refills?.(options) ? (await this.open()).refill : undefined;
  }

  /** What is sent from here on goes to the refill. */
  turnTo(refill: Refill): void {
    this.refill = refill;
  }

  async finish(isComplete: boolean): Promise<void> {
    if (!this.sender && !this.occasion.isFull) return;
    await this.flow.parts.guard(async () => (await this.open()).finish?.({ isComplete }));
  }

  private async open(): Promise<Sender> {
    const { component, occasion } = this;
    return (this.sender ??= await this.flow.parts.start(component, ({ options, context }) =>
      component.definition.open(options, { ...context, ...occasion }),
    ));
  }
}
