import { Problem } from '@tahini/problem';
import { type Connection, type JsonObject, type SystemMemory, withSecrets, z } from '@tahini/sdk';
import type { Plugin } from './plugin';
import type { Plugins } from './plugins';

export function parsed(schema: z.ZodObject, given: object): JsonObject {
  const { data, error } = schema.strict().safeParse(given);
  if (error) throw new Problem('invalid-option', { problem: z.prettifyError(error) });
  return data as JsonObject;
}

/** The system of a test kit. Its secrets and its memory last as long as the kit. */
export class KitSystem {
  private remembered?: string;
  private readonly memory: SystemMemory = {
    read: () => Promise.resolve(this.remembered),
    update: async (change) => (this.remembered = await change(this.remembered)),
  };

  constructor(
    private readonly plugins: Plugins,
    private readonly plugin: Plugin,
    private readonly given: JsonObject | undefined,
    readonly log: (message: string) => void,
  ) {}

  get isGiven(): boolean {
    return this.given !== undefined;
  }

  readonly secret = (name: string): string => {
    const value = this.given?.[name];
    if (typeof value === 'string') return value;
    throw new Problem('missing-secret', {
      problem: `The kit's system has no option "${name}" to use as that secret.`,
    });
  };

  async use<Result>(
    isNeeded: boolean,
    work: (connection: Connection | undefined, options: JsonObject) => Promise<Result>,
  ): Promise<Result> {
    if (!isNeeded) return work(undefined, {});
    const { type = `system:${this.plugin.id}`, ...given } = this.given ?? {};
    const definition = this.plugins.connectors.systems.find((each) => each.type === type);
    if (!definition)
      throw new Problem('unknown-type', { problem: `There is no system type ${JSON.stringify(type)}.` });
    const secrets = Object.entries(this.plugin.manifest.system?.properties ?? {})
      .filter(([key, { writeOnly }]) => writeOnly && key in given)
      .map(([key]) => [key, `$SECRET(${key})`] as const);
    const { secret, log, memory } = this;
    const options = withSecrets(
      parsed(definition.config, { ...given, ...Object.fromEntries(secrets) }),
      secret,
    );
    await this.plugin.ready();
    const connection = definition.connect(options, {
      id: 'test',
      hubId: 'test',
      memory,
      secret,
      log,
      hide: () => undefined,
    });
    return work(connection, options).finally(() => connection.close());
  }
}
