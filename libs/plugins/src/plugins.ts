import { basename } from 'node:path';
import { connectors as builtIn } from '@tahini/connectors';
import { messageOf, Problem } from '@tahini/problem';
import type { Connectors } from '@tahini/sdk';
import { connectorsOf } from './connectors';
import { loadModule } from './load-module';
import { cannotLoad, type PluginPackage, readPackage } from './package';
import { findPlaces, type Place, type PluginFailure, type Search } from './places';
import { type Host, Plugin, type PluginNode } from './plugin';

export interface LoadOptions {
  /** How long a module may take to load, and `init` to end. */
  loadMs?: number;
}

const LOAD_MS = 10_000;

/** Outside a hub there are no variables or secrets. */
const NO_HUB: Host = {
  fill(properties) {
    const [named] = /\$(?:ENV|SECRET)\([^()]*\)/.exec(JSON.stringify(properties)) ?? [];
    if (!named) return Promise.resolve({ properties, hide: (text) => text });
    return Promise.reject(
      new Problem('no-hub', { problem: `Its properties use ${named}, which only a hub has.` }),
    );
  },
  log: (id, message) => console.error(`${id}: ${message}`),
};

/** The plugins of one thread: those that have loaded, and why the others have not. */
export class Plugins {
  readonly loaded: Plugin[] = [];
  readonly failures: PluginFailure[] = [];
  private readonly surroundings: { host: Host; loadMs: number };
  private extended: Connectors = builtIn;

  /** Holds none. */
  constructor({ loadMs = LOAD_MS }: LoadOptions = {}) {
    this.surroundings = { host: NO_HUB, loadMs };
  }

  /** Never fails for a plugin's fault. */
  static async find(search: Search, options?: LoadOptions): Promise<Plugins> {
    const { places, failures } = await findPlaces(search);
    const plugins = await Plugins.load(places, options);
    plugins.failures.push(...failures);
    return plugins;
  }

  /** Takes another thread's `places`, or the folders of plugins. */
  static async load(places: readonly (Place | string)[], options?: LoadOptions): Promise<Plugins> {
    const plugins = new Plugins(options);
    await plugins.add(
      places.map((each) =>
        typeof each === 'string' ? { folder: each, propertyFolders: [], isShipped: false } : each,
      ),
    );
    return plugins;
  }

  /** Of those that have loaded. */
  get places(): Place[] {
    return this.loaded.map(({ found }) => found.place);
  }

  /** The built-in ones, and the plugins'. */
  get connectors(): Connectors {
    return this.extended;
  }

  get nodes(): PluginNode[] {
    return this.loaded.flatMap(({ nodes }) => nodes);
  }

  get(id: string): Plugin | undefined {
    return this.loaded.find((plugin) => plugin.id === id);
  }

  node(type: string): PluginNode | undefined {
    return this.nodes.find(({ manifest }) => manifest.type === type);
  }

  /** Masks the secrets that any plugin's properties have held. */
  hide(text: string): string {
    return this.loaded.reduce((rest, plugin) => plugin.hide(rest), text);
  }

  /** From now on, properties are filled in from this hub, and the log is its log. */
  serve(host: Host): void {
    this.surroundings.host = host;
  }

  private async add(places: readonly Place[]): Promise<void> {
    const packages: PluginPackage[] = [];
    for (const place of places) {
      await readPackage(place)
        .then((found) => packages.push(refuseTakenId(found, packages)))
        .catch((error: unknown) => this.fail(place, error));
    }
    // Together, so that the hub waits for those that hang only once.
    const outcomes = await Promise.allSettled(packages.map((found) => this.open(found)));
    outcomes.forEach((outcome, at) => {
      const { place, manifest } = packages[at]!;
      if (outcome.status === 'rejected') return this.fail(place, outcome.reason, manifest.id);
      const { plugin, added } = outcome.value;
      const { systems, sources, transforms, sinks } = this.extended;
      this.loaded.push(plugin);
      this.extended = {
        ...this.extended,
        systems: [...systems, ...added.systems],
        sources: [...sources, ...added.sources],
        transforms: [...transforms, ...added.transforms],
        sinks: [...sinks, ...added.sinks],
      };
    });
  }

  private async open(found: PluginPackage): Promise<{ plugin: Plugin; added: Connectors }> {
    const { surroundings } = this;
    const { id } = found.manifest;
    const watched = {
      id,
      folder: found.place.folder,
      noteStray: ({ message }: Problem) => surroundings.host.log(id, this.hide(message), 'error'),
    };
    const plugin = new Plugin(found, await loadModule(found, watched, surroundings.loadMs), surroundings);
    return { plugin, added: await connectorsOf(plugin) };
  }

  private fail({ folder }: Place, error: unknown, id?: string): void {
    const name = id ?? ((error as Partial<Problem>).extra?.name as string | undefined) ?? basename(folder);
    this.failures.push({ name, folder, message: messageOf(error) });
  }
}

function refuseTakenId(found: PluginPackage, earlier: readonly PluginPackage[]): PluginPackage {
  const { id, system } = found.manifest;
  const holder = earlier.find(({ manifest }) => manifest.id === id)?.place;
  if (holder) {
    const other = holder.isShipped ? 'a plugin that comes with Tahini' : `the plugin in ${holder.folder}`;
    throw cannotLoad(`Its id is that of ${other}.`, 'Remove one, or give it another id.', id);
  }
  const types = builtIn.systems.flatMap(({ type, aliases = [] }) => [type, ...aliases]);
  if (system && types.includes(`system:${id}`))
    throw cannotLoad(`"system:${id}" is built in.`, 'Give the plugin another id.', id);
  return found;
}
