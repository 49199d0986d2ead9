import { Field, ID, registerEnumType } from '@nestjs/graphql';
import { type Catalog, type Pipe as Definition, summarise } from '@tahini/config';
import { readPosition, type StoredDocument } from '@tahini/engine';
import { encode } from '@tahini/entity';
import type { PumpRow } from '@tahini/store';
import { accountReference, FederatedType } from '@tahini/subgraph';
import { Finding } from './config.types';
import { Account, System } from './neighbour.types';
import { quotesData } from './pipe-data';
import { registerIn } from './register-in';
import { Run } from './run.type';

export enum PipeStatus {
  IDLE = 'idle',
  QUEUED = 'queued',
  WAITING = 'waiting',
  RUNNING = 'running',
  SUCCEEDED = 'succeeded',
  FAILED = 'failed',
  DISABLED = 'disabled',
  OFF = 'off',
  INVALID = 'invalid',
}
registerEnumType(PipeStatus, { name: 'PipeStatus', registerIn });

const PipeRoles = { PUMP: 'pump', RECEIVER: 'receiver', PUBLISHER: 'publisher' } as const;
registerEnumType(PipeRoles, { name: 'PipeRole', registerIn });

@FederatedType('Pipe', registerIn)
export class Pipe {
  @Field(() => ID) readonly id: string;
  @Field(() => String, { nullable: true }) readonly name?: string;
  @Field(() => String, { nullable: true }) readonly description?: string;
  @Field(() => String, { description: 'JSON text, as it was written.' }) readonly config: string;
  @Field(() => ID, { description: 'Of its config. Pass it when you save.' }) readonly revision: number;
  @Field(() => Date) readonly updatedAt: Date;
  @Field(() => Account, { nullable: true }) readonly updatedBy: Account | null;
  @Field(() => PipeRoles) readonly role: Definition['role'];
  @Field(() => String, { nullable: true }) readonly sourceType?: string;
  @Field(() => String, { nullable: true }) readonly sinkType?: string;
  @Field(() => [ID]) readonly sourceDatasetIds: readonly string[];
  @Field(() => ID, { nullable: true }) readonly sinkDatasetId?: string;
  @Field(() => [ID]) readonly joinedDatasetIds: readonly string[];
  @Field(() => Boolean) readonly isDisabled: boolean;
  @Field(() => Run, { nullable: true, description: 'The running one, else the newest.' })
  readonly lastRun?: Run;

  constructor(
    readonly catalog: Catalog,
    readonly definition: Definition,
    readonly pump: PumpRow | undefined,
    lastRun: Run | undefined,
  ) {
    const { text, revision, updatedAt, updatedBy } = definition.document as StoredDocument;
    this.id = definition.id;
    this.name = definition.name;
    this.description = definition.description;
    this.config = text;
    this.revision = revision;
    this.updatedAt = updatedAt;
    this.updatedBy = accountReference(updatedBy);
    this.role = definition.role;
    this.sourceType = definition.sourceType;
    this.sinkType = definition.sinkType;
    this.sourceDatasetIds = definition.sourceDatasets;
    this.sinkDatasetId = definition.target?.id;
    this.joinedDatasetIds = definition.joinedDatasets;
    this.isDisabled = pump?.isDisabled ?? false;
    this.lastRun = lastRun;
  }

  @Field(() => [Finding])
  get findings(): Finding[] {
    return this.catalog.findingsOf(this.definition.document).map(summarise);
  }

  @Field(() => System, { nullable: true })
  get system(): System | undefined {
    return this.catalog.systems.get(this.definition.systemId ?? '');
  }

  @Field(() => System, { nullable: true })
  get sinkSystem(): System | undefined {
    return this.catalog.systems.get(this.definition.sinkSystemId ?? '');
  }

  @Field(() => [ID], { description: 'Those of its source, its transforms and its sink.' })
  get systemIds(): readonly string[] {
    return this.definition.systemIds;
  }

  @Field(() => [ID], { description: 'Those that its transforms run.' })
  get mappingIds(): readonly string[] {
    return this.definition.mappingIds;
  }

  @Field(() => String, { nullable: true, description: 'The path of a receiver or a publisher.' })
  get endpoint(): string | undefined {
    return this.definition.endpoint;
  }

  @Field(() => String, { nullable: true, middleware: [quotesData('id')] })
  get lastSeen(): string | undefined {
    const { since } = readPosition(this.pump?.position ?? null);
    if (since === undefined) return undefined;
    const json = encode(since);
    return json.startsWith('"') ? (JSON.parse(json) as string) : json;
  }

  @Field(() => Boolean, {
    description: 'Some of its output was made with an earlier config. A reset mends that.',
  })
  get isOutOfDate(): boolean {
    const { since, fingerprint } = readPosition(this.pump?.position ?? null);
    const { plan } = this.definition;
    return (
      since !== undefined &&
      !!plan &&
      this.pump?.scope === this.definition.scope &&
      (fingerprint ?? plan.fingerprint) !== plan.fingerprint &&
      !plan.reprocesses
    );
  }

  @Field(() => Boolean, { description: 'Its sink is outside the hub, or a transform has side effects.' })
  get actsOutside(): boolean {
    return this.definition.actsOutside;
  }

  @Field(() => Boolean, { description: 'False when its config has `disable_set_last_seen`.' })
  get allowsReset(): boolean {
    return this.definition.allowsReset;
  }

  @Field(() => String, {
    nullable: true,
    description: 'What its sink destroys in the first run after a reset.',
  })
  get resetWarning(): string | undefined {
    const sink = this.definition.plan?.sink;
    return sink?.definition.kind === 'outside' ? sink.definition.resetWarning?.(sink.options) : undefined;
  }

  get isFailing(): boolean {
    return [PipeStatus.FAILED, PipeStatus.INVALID].includes(this.status);
  }

  @Field(() => PipeStatus)
  get status(): PipeStatus {
    const { lastRun, definition } = this;
    if (lastRun?.status === 'running') return PipeStatus.RUNNING;
    if (!this.catalog.canRun(definition)) return PipeStatus.INVALID;
    if (lastRun?.status === 'queued') return lastRun.waitingFor ? PipeStatus.WAITING : PipeStatus.QUEUED;
    if (definition.role === 'pump' && definition.pump.mode === 'off') return PipeStatus.OFF;
    if (this.isDisabled) return PipeStatus.DISABLED;
    if (lastRun?.status === 'failed') return PipeStatus.FAILED;
    return lastRun?.status === 'succeeded' ? PipeStatus.SUCCEEDED : PipeStatus.IDLE;
  }
}
