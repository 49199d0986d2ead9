import { createHash } from 'node:crypto';
import { type Component, identify, type Pipe, type PipePlan } from '@tahini/config';
import { decode, type Dict, encodeSorted, type Value } from '@tahini/entity';
import { Problem } from '@tahini/problem';
import { secretsNamedIn } from '@tahini/sdk';
import { catalogAfter } from '../configs/change-configs';
import { expectKind } from '../configs/edit-configs';
import { type Datasets, datasetsOf } from '../flow/inputs';
import type { Configs, Hub } from '../hub';

/** A pipe as it would be if its text were saved. */
export class Draft {
  readonly plan: PipePlan;

  private constructor(
    readonly configs: Configs,
    readonly pipe: Pipe,
    readonly datasets: Datasets,
    /** The pipe of that id which the hub has now. */
    readonly saved?: Pipe,
  ) {
    this.plan = configs.catalog.planOf(pipe);
  }

  /** Throws what would keep the pipe from running. */
  static async of(hub: Hub, text: string): Promise<Draft> {
    const document = expectKind('pipe', identify({ text }));
    const configs = await hub.configs();
    const catalog = catalogAfter(configs.catalog, { saved: [document] });
    const pipe = catalog.pipe(document.id);
    const datasets = await datasetsOf(hub.store, catalog, pipe);
    await hub.plugins.readyFunctions(pipe.plan?.pluginFunctions ?? []);
    return new Draft({ ...configs, catalog }, pipe, datasets, configs.catalog.pipes.get(pipe.id));
  }

  /** The same for two sources, or two transforms, that do the same with the same system. */
  keyOf({ path, systemId }: Component): string {
    const system = this.configs.catalog.systems.get(systemId ?? '')?.effective;
    return createHash('sha256')
      .update(`${partOf(this.pipe, path)}\n${system}`)
      .digest('base64url');
  }

  isSaved({ path }: Component): boolean {
    return !!this.saved && partOf(this.saved, path) === partOf(this.pipe, path);
  }

  /** Such a part could send a secret anywhere, or give it back in disguise, and no config would tell of it. */
  hasUnsavedSecret(component: Component): boolean {
    return (
      !this.isSaved(component) && secretsNamedIn(JSON.parse(partOf(this.pipe, component.path))).length > 0
    );
  }
}

export const unsavedSecret = (part: string): Problem =>
  new Problem('unsaved-secret', {
    problem: `${part} names a secret, so it is previewed only as it is saved.`,
    remedy: 'Save the pipe, or move the secret to the system.',
  });

const partOf = ({ effective }: Pipe, path: Component['path']): string =>
  encodeSorted(path.reduce<Value>((part, step) => (part as Dict | null)?.[step] ?? null, decode(effective)));
