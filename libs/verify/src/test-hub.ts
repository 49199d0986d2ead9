import { randomBytes } from 'node:crypto';
import { Catalog, type Pipe, type Project } from '@tahini/config';
import { isAbsoluteUrl } from '@tahini/connectors';
import { type Configs, Hub, Vault } from '@tahini/engine';
import { Plugins } from '@tahini/plugins';
import { Problem } from '@tahini/problem';
import type { Connection, Connectors, TransformDefinition } from '@tahini/sdk';
import type { Store } from '@tahini/store';

export const NEEDS_OUTSIDE = 'needs-outside';
export const USE_CONDITIONAL = 'Make it "conditional", with another alternative for tests.';

function refuse(problem: string): never {
  throw new Problem(NEEDS_OUTSIDE, { problem, remedy: USE_CONDITIONAL, kind: 'unavailable' });
}

/** Its system need not be usable. It is in the way only when an entity makes it call. */
function offlineTransform(definition: TransformDefinition): TransformDefinition {
  if (!definition.systems) return definition;
  const problem = `The transform "${definition.type}" calls another system, which a test never does.`;
  const system = new Proxy({} as Connection, { get: () => refuse(problem) });
  return {
    ...definition,
    systems: undefined,
    needsSystem: false,
    systemOf: undefined,
    open: (options, context) => definition.open(options, { ...context, system }),
  };
}

const offline = (connectors: Connectors): Connectors => ({
  ...connectors,
  transforms: connectors.transforms.map(offlineTransform),
  systems: connectors.systems.map((each) => ({
    ...each,
    connect: (_, { id }) => refuse(`It needs the system "${id}", which a test never contacts.`),
  })),
});

/** The file of the project that the pipe's source reads. */
export function sourceFileOf({ plan, systemId }: Pipe): string | undefined {
  const url = plan?.source.options.url;
  return systemId === undefined && typeof url === 'string' && !isAbsoluteUrl(url) ? url : undefined;
}

export function readsOutside(pipe: Pipe): boolean {
  const { plan, systemId, findings } = pipe;
  if (plan) return !!plan.source.definition.systems && sourceFileOf(pipe) === undefined;
  const isForeign = findings.some(({ code, at }) => code === 'unsupported-type' && at.path?.[0] === 'source');
  return systemId !== undefined || isForeign;
}

/** What a rule encrypts with a made-up key, another decrypts with the same, so most tests need no real one. */
class TestVault extends Vault {
  given: ReadonlyMap<string, string> = new Map();
  readonly madeUp = new Set<string>();

  override unlock(): Promise<(name: string) => string> {
    return Promise.resolve((name) => {
      if (!this.given.has(name)) this.madeUp.add(name);
      return this.given.get(name) ?? `made up for ${name}`;
    });
  }
}

/** A hub that can reach nothing outside. Its configs are only in memory, so one with an error keeps no other out. */
export class TestHub extends Hub {
  override readonly isFirstLoad = true;
  override readonly vault: TestVault;
  private current?: Configs;

  constructor(store: Store, plugins = new Plugins()) {
    const key = randomBytes(32);
    super({ store, key, plugins, connectors: offline(plugins.connectors), isDeveloperMode: true });
    this.vault = new TestVault(store, key);
  }

  load(project: Project): Catalog {
    const catalog = new Catalog(project, this.connectors, this.current?.catalog);
    this.current = { hubId: 'test', version: 0, catalog, projectFolder: project.folder };
    return catalog;
  }

  override configs(): Promise<Configs> {
    return Promise.resolve(this.current!);
  }
}
