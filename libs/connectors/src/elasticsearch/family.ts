import { type PhysicalIndex, Problem, z } from '@tahini/sdk';
import type { Api } from './api';
import type { Design } from './options';

type Role = PhysicalIndex['role'];

const ROLES = ['live', 'next', 'previous', 'rolled-back'] as const;

const described = z.record(
  z.string(),
  z.object({
    aliases: z.record(z.string(), z.looseObject({})),
    mappings: z.looseObject({}),
    settings: z.object({ index: z.object({ uuid: z.string() }) }),
  }),
);

export interface Member extends Pick<z.output<typeof described>[string], 'aliases' | 'mappings'> {
  name: string;
  uuid: string;
  role: Role;
  /** Of its design, if the hub made it. */
  hash?: string;
}

const timeInName = (): string => new Date().toISOString().replace(/\D/g, '');

/**
 * The indexes behind one name. The role of each is an alias, so one call changes all roles at once, and a crash
 * leaves nothing half done.
 */
export class Family {
  members: Member[] = [];

  constructor(
    private readonly api: Api,
    readonly name: string,
  ) {}

  async read(): Promise<this> {
    const names = ROLES.map((role) => this.aliasOf(role)).join(',');
    const indexes = await this.api.call('GET', [names], described, { query: { ignore_unavailable: 'true' } });
    this.members = Object.entries(indexes).map(([name, { aliases, mappings, settings }]) => ({
      name,
      aliases,
      mappings,
      uuid: settings.index.uuid,
      role: ROLES.find((role) => Object.hasOwn(aliases, this.aliasOf(role))) ?? 'live',
      hash: name.startsWith(this.name)
        ? /^-\d{17}-([\da-f]{8})$/.exec(name.slice(this.name.length))?.[1]
        : undefined,
    }));
    return this;
  }

  all(...roles: Role[]): Member[] {
    return this.members.filter(({ role }) => roles.includes(role));
  }

  one(role: Role): Member | undefined {
    return this.all(role)[0];
  }

  async create(role: 'live' | 'next', { mappings, settings, hash }: Design): Promise<string> {
    const name = `${this.name}-${timeInName()}-${hash}`;
    // An alias has just one index to write to, so of two pushes that both find no index, only one makes it.
    const aliases = { [this.aliasOf(role)]: { is_write_index: true } };
    await this.api.change('PUT', [name], { mappings, settings, aliases });
    await this.read();
    return name;
  }

  async drop({ name }: Member): Promise<void> {
    await this.api.change('DELETE', [name]);
    await this.read();
  }

  /** Makes `chosen` live, with every alias that the live one has. That one is kept, in the role `keptAs`. */
  async promote(chosen: Member, keptAs: 'previous' | 'rolled-back'): Promise<string> {
    const [live, ...others] = this.all('live');
    if (!live || others.length > 0) {
      throw new Problem('no-live-index', {
        kind: 'conflict',
        problem: `"${this.name}" must stand for exactly one index to be switched.`,
      });
    }
    const isPlain = live.name === this.name;
    const kept = isPlain ? await this.copy(live) : live.name;
    const spares = this.all('previous', 'rolled-back').filter((each) => each !== chosen);
    const dropped = spares.filter(({ hash }) => hash);
    const unmark = ({ name, role }: Member): object => ({
      remove: { index: name, alias: this.aliasOf(role) },
    });
    const actions = [
      unmark(chosen),
      ...spares.map((each) => (each.hash ? { remove_index: { index: each.name } } : unmark(each))),
      ...(isPlain
        ? [{ remove_index: { index: live.name } }]
        : Object.keys(live.aliases).map((alias) => ({ remove: { index: live.name, alias } }))),
      ...Object.entries({ [this.name]: {}, ...live.aliases }).map(([alias, how]) => ({
        add: { ...how, index: chosen.name, alias },
      })),
      { add: { index: kept, alias: this.aliasOf(keptAs) } },
    ];
    await this.api.change('POST', ['_aliases'], { actions }).catch(async (error: unknown) => {
      if (isPlain) await this.blockWrites(live, null);
      throw error;
    });
    await this.read();
    const losses = dropped.map(({ name }) => ` The older "${name}" was deleted.`).join('');
    return `"${this.name}" now stands for "${chosen.name}". The index that it stood for is kept as "${kept}".${losses}`;
  }

  private aliasOf(role: Role): string {
    return role === 'live' ? this.name : `${this.name}-tahini-${role}`;
  }

  private blockWrites({ name }: Member, isBlocked: true | null): Promise<void> {
    return this.api.change('PUT', [name, '_settings'], { 'index.blocks.write': isBlocked });
  }

  /** An index cannot be renamed, and must go before an alias can have its name. */
  private async copy(plain: Member): Promise<string> {
    const name = `${this.name}-${timeInName()}-original`;
    await this.blockWrites(plain, true);
    try {
      const started = z.object({ shards_acknowledged: z.literal(true) });
      const body = { settings: { 'index.blocks.write': null } };
      await this.api.call('POST', [plain.name, '_clone', name], started, { body });
      return name;
    } catch (error) {
      await this.blockWrites(plain, null);
      throw error;
    }
  }
}
