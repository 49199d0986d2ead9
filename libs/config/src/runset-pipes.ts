import type { ConfigsByKind } from './catalog';
import { occasionOf, occasionsOf } from './occasions';
import type { Pipe } from './pipe';
import { NO_VALUES } from './pipe-variants';
import type { Runset } from './runset';
import type { Variables } from './variables';

type Configs = { [Kind in 'runset' | 'schedule' | 'working-set']: ReadonlyMap<string, ConfigsByKind[Kind]> };

/** Which runsets own which pipes, and what they give them. */
export class RunsetPipes {
  private readonly owners = new Map<string, Runset[]>();

  constructor(private readonly configs: Configs) {
    for (const runset of configs.runset.values())
      for (const id of new Set(runset.pipeIds)) this.owners.set(id, [...this.ownersOf(id), runset]);
  }

  ownersOf(pipeId: string): readonly Runset[] {
    return this.owners.get(pipeId) ?? [];
  }

  /** Of several owners, the first by id counts. */
  intendedFor(pipeId: string): Variables {
    const [owner] = this.ownersOf(pipeId);
    return owner ? occasionOf(this.configs['working-set'], owner).values : NO_VALUES;
  }

  /** Each form that can run, and is not the one in `pipes`. */
  variantsOf(pipes: ReadonlyMap<string, Pipe>): Pipe[] {
    const { runset: runsets, schedule: schedules, 'working-set': workingSets } = this.configs;
    const variants = new Map<string, Pipe>();
    for (const runset of runsets.values()) {
      const owned = runset.pipeIds.flatMap((id) => pipes.get(id) ?? []);
      const varying = owned.filter(({ variableNames }) => variableNames.length > 0);
      for (const { values } of occasionsOf(workingSets, schedules.values(), runset)) {
        for (const pipe of varying) {
          const variant = pipe.withValues(values);
          if (variant.plan && variant.scope !== pipe.scope)
            variants.set(`${pipe.id}/${variant.scope}`, variant);
        }
      }
    }
    return [...variants.values()];
  }
}
