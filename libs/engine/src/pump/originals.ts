import { isDtl } from '@tahini/config';
import type { Entity } from '@tahini/entity';
import { type Content, storedContentOf, type Version } from '@tahini/store';
import type { DatasetRun } from './pump-run';

/** The stored versions of the page being read. An entity that comes through untouched is not written out and hashed again. */
export class Originals {
  private page: readonly Version[] = [];
  private byOffset?: Map<unknown, Version>;

  /** A rule never changes the entity that it is given, but a connector might. */
  static of({ source, flow: { plan } }: DatasetRun): Originals | undefined {
    return source && !plan.tracksChildren && plan.steps.every(isDtl) ? new Originals() : undefined;
  }

  turnTo(page: readonly Version[]): void {
    [this.page, this.byOffset] = [page, undefined];
  }

  contentOf(output: Entity, source: Entity): Content | undefined {
    if (output !== source || output._filtered === true) return undefined;
    this.byOffset ??= new Map(this.page.map((version) => [version.offset, version]));
    const version = this.byOffset.get(output._updated);
    return version && storedContentOf(version);
  }
}
