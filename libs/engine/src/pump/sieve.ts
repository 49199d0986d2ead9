import { isDtl } from '@tahini/config';
import type { Entity } from '@tahini/entity';
import { type Change, InputHashes, OffsetSet } from '@tahini/store';
import type { Batch } from '../flow/transform-chain';
import type { DatasetRun } from './pump-run';

/** Their hashes then take 94 MB. */
const MAX_ENTITIES = 6_000_000;

/** What a rule gives may change with Tahini's code, for which the build puts a digest here, and with Node's tables. */
const RUNTIME = [process.env.TAHINI_RULES_DIGEST, process.versions.unicode, process.versions.tz].join();

const isPure = ({ flow, pipe }: DatasetRun): boolean =>
  pipe.secretNames.length === 0 &&
  flow.plan.steps.every((step) => isDtl(step) && step.compiled.isPure && step.compiled.indexes.length === 0);

/**
 * Lets a full read pass over a record, unparsed, when the dataset's latest version of its entity was made from the
 * same bytes by the same pure rules.
 */
export class Sieve {
  /** The versions that the skipped records would have given again. */
  readonly skipped = new OffsetSet();
  private pending: bigint[] = [];
  private taken = 0;
  /** The last batch, and the hash of each of its records. */
  private read: readonly Entity[] = [];
  private hashes: bigint[] = [];

  private constructor(
    private readonly run: DatasetRun,
    private readonly known: InputHashes,
  ) {}

  static async open(run: DatasetRun): Promise<Sieve | undefined> {
    const { source, fingerprint, tracksChildren } = run.flow.plan;
    const { sink, pipe } = run;
    const isFit =
      source.definition.takesSieve && source.continuation === 'none' && !tracksChildren && isPure(run);
    if (!isFit || run.sharing || sink.liveCount + sink.deletedCount > MAX_ENTITIES) return undefined;
    return new Sieve(
      run,
      await InputHashes.load(run.hub.store, sink, `${RUNTIME} ${fingerprint} ${pipe.id}`),
    );
  }

  /** Gives the function for one attempt at reading. */
  begin(): (record: Uint8Array) => boolean {
    [this.pending, this.taken] = [[], 0];
    return (record) => {
      const offset = this.known.offsetOf(record);
      if (offset === undefined) {
        this.pending.push(this.known.lastHash);
        return false;
      }
      this.skipped.add(offset);
      this.run.counts.read++;
      return true;
    };
  }

  /** The source gives an entity for each record that was not skipped, in order. */
  noteRead(entities: readonly Entity[]): void {
    [this.read, this.hashes] = [entities, this.pending.slice(this.taken, (this.taken += entities.length))];
    if (this.taken === this.pending.length) [this.pending, this.taken] = [[], 0];
  }

  /** Marks each change that is all that its record gives. The sources are a stretch of the last batch. */
  mark(sources: readonly Entity[], { origins }: Batch, changes: readonly (Change | undefined)[]): void {
    const start = this.read.indexOf(sources[0]!);
    if (start < 0 || !isPure(this.run)) return;
    changes.forEach((change, index) => {
      const origin = origins[index]!;
      const isAlone = origins[index - 1] !== origin && origins[index + 1] !== origin;
      if (isAlone && change?.body !== undefined) change.inputHash = this.hashes[start + origin];
    });
  }
}
