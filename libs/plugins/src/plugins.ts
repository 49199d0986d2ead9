import { existsSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import { connectors as builtIn } from '@tahini/connectors';
import { addFunctions, type FunctionDefinition as DtlFunction } from '@tahini/dtl';
import { messageOf, type Problem } from '@tahini/problem';
import type { Connectors, FunctionDefinition } from '@tahini/sdk';
import { connectorsOf } from './connectors';
import { functionOf } from './functions';
import { loadModule } from './load-module';
import { cannotLoad, type PluginPackage, readPackage } from './package';
import { findPlaces, type Place, type PluginFailure, type Search } from './places';
import { type Host, Plugin, type PluginNode } from './plugin';
import { probe } from './probe';
import { revisionOf } from './revision';

export interface LoadOptions {
  /** How long a module may take to load, and `init` to end. */
  loadMs?: number;
  /** The built probe-thread.ts. With it, each module is first tried on a thread. */
  probeScript?: URL;
}

const LOAD_MS = 10_000;

const NO_HUB: Host = { log: (id, message) => console.error(`${id}: ${message}`) };

/** The plugins of one thread: those that have loaded, and why the others have not. */
export class Plugins {
  readonly loaded: Plugin[] = [];
  readonly failures: PluginFailure[] = [];
  private readonly surroundings: { host: Host; loadMs: number };
  private readonly probeScript?: URL;
  private readonly added: Connectors[] = [];
  private extended?: Connectors;

  /** Holds none. */
  constructor({ loadMs = LOAD_MS, probeScript }: LoadOptions = {}) {
    this.probeScript = probeScript;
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
        typeof each === 'string' ? { folder: resolve(each), propertyFolders: [], isShipped: false } : each,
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
    const all = [builtIn, ...this.added];
    const unloaded = this.failures.filter(({ name }) => !this.get(name));
    return (this.extended ??= {
      systems: all.flatMap(({ systems }) => systems),
      sources: all.flatMap(({ sources }) => sources),
      transforms: all.flatMap(({ transforms }) => transforms),
      sinks: all.flatMap(({ sinks }) => sinks),
      nodes: this.nodes,
      unloadedPlugins: unloaded.map(({ name }) => name),
    });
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

  /** Rules cannot wait, so the plugins of these DTL functions get their `init` first. */
  async readyFunctions(names: readonly string[]): Promise<void> {
    const isNeeded = ({ name, isPure }: FunctionDefinition): boolean => !isPure && names.includes(name);
    for (const plugin of this.loaded) if (plugin.module.functions?.some(isNeeded)) await plugin.ready();
  }

  /** Gives each its `init`. One that fails has its `initFailure`. */
  async readyAll(): Promise<void> {
    await Promise.allSettled(this.loaded.map((plugin) => plugin.ready()));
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
      this.loaded.push(outcome.value.plugin);
      this.added.push(outcome.value.connectors);
      addFunctions(outcome.value.functions);
    });
  }

  private async open(
    found: PluginPackage,
  ): Promise<{ plugin: Plugin; connectors: Connectors; functions: DtlFunction[] }> {
    const { surroundings } = this;
    const { manifest, place, main } = found;
    const { id, sources, transforms, functions } = manifest;
    if (!existsSync(main))
      throw cannotLoad(
        `Its module ${relative(place.folder, main)} is missing.`,
        'Build it, or correct "main" in its package.json.',
      );
    const shapesEntities = [sources, transforms, functions].some(({ length }) => length > 0);
    const revision = shapesEntities ? await revisionOf(place.folder) : '';
    // Threads with different code would each take the other's results as out of date.
    if ((place.revision ??= revision) !== revision)
      throw cannotLoad('Its files have changed since the hub started.', 'Restart the hub.');
    if (this.probeScript && !place.isShipped) await probe(this.probeScript, main, surroundings.loadMs);
    const report = (message: string): void => surroundings.host.log(id, message, 'error');
    const module = await loadModule(found, { id, folder: place.folder, report }, surroundings.loadMs);
    const plugin = new Plugin(found, module, surroundings);
    return {
      plugin,
      connectors: connectorsOf(plugin, revision),
      functions: (module.functions ?? []).map((each) => functionOf(plugin, each, revision)),
    };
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
