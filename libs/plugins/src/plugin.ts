import { Problem } from '@tahini/problem';
import type { JsonObject, Manifest, NodeDefinition, NodeManifest, PluginDefinition, z } from '@tahini/sdk';
import { optionsOf } from './options';
import type { PluginPackage } from './package';
import { type Limits, Watch, type Watched } from './watch';

/** What a plugin needs of the hub that it runs in. */
export interface Host {
  /** Fills in variables and secrets. `hide` masks those secrets in a text. Only a hub can. */
  fill?(properties: JsonObject): Promise<{ properties: JsonObject; hide: (text: string) => string }>;
  log(pluginId: string, message: string, kind: 'info' | 'error'): void;
}

export interface PluginNode {
  plugin: Plugin;
  manifest: NodeManifest;
  definition: NodeDefinition<unknown, unknown, unknown>;
  /** Checks a step's `config`, and fills in its defaults. */
  config: z.ZodObject;
  /** The types that a step's `system` may have. Empty if it takes none. */
  systems: readonly string[];
  /** SVG text. It may hold script, so it is shown only as an image. */
  icon?: string;
}

export interface CallOptions extends Limits {
  /** The work's own log, which masks its secrets. It hears of an error that comes after the call has ended. */
  log?: (message: string) => void;
}

/** A plugin that has loaded. Its code is called through `call` or a `watch`, never directly. */
export class Plugin implements Watched {
  readonly id: string;
  readonly folder: string;
  readonly manifest: Manifest;
  readonly nodes: readonly PluginNode[];
  /** Why its last `init` failed. */
  initFailure?: Problem;
  private started?: { properties: string; done: Promise<void> };
  private hasInitEnded = false;
  /** By the properties that they are for. */
  private readonly masks = new Map<string, (text: string) => string>();

  constructor(
    readonly found: PluginPackage,
    readonly module: PluginDefinition,
    private readonly surroundings: { host: Host; loadMs: number },
  ) {
    const { manifest, place, icons } = found;
    [this.id, this.folder, this.manifest] = [manifest.id, place.folder, manifest];
    this.nodes = manifest.nodes.map((node) => ({
      plugin: this,
      manifest: node,
      definition: module.nodes![node.type]!,
      config: optionsOf(node.config, `"${node.type}"`),
      systems: node.systems ?? (manifest.system ? [`system:${manifest.id}`] : []),
      icon: icons.get(node.icon ?? manifest.icon ?? ''),
    }));
  }

  /** For one answer of a source, a transform, a sink or a connection. */
  get timeoutMs(): number {
    return 1000 * this.manifest.timeout;
  }

  /** Its properties name variables or secrets. */
  get needsHub(): boolean {
    return /\$(ENV|SECRET)\(/.test(JSON.stringify(this.found.properties));
  }

  /** It needs no `init`, or the last one has ended well. */
  get isReady(): boolean {
    return !this.module.init || this.hasInitEnded;
  }

  /**
   * Runs `work` once `init` has. It fails with a Problem if the plugin throws, also from a timer or a promise that it
   * left behind, or is silent past the time limit. A `SessionRefused` and the signal's reason pass as they are.
   * `what` names the call in messages, as in `"charts.render".submit`.
   */
  async call<Result>(
    what: string,
    work: (signal: AbortSignal) => Promise<Result> | Result,
    limits: CallOptions = {},
  ): Promise<Result> {
    await this.ready();
    return this.once(what, work, limits);
  }

  /** Calls `init`, unless that has ended well with the properties as they are now. */
  async ready(): Promise<void> {
    if (!this.module.init) return;
    try {
      const { properties, hide } = await this.filledProperties();
      const text = JSON.stringify(properties);
      if (this.started?.properties !== text) {
        this.masks.set(text, hide);
        this.started = { properties: text, done: this.init(properties) };
      }
      await this.started.done;
      [this.initFailure, this.hasInitEnded] = [undefined, true];
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const { code, message } = error;
      const problem = this.hide(
        code.startsWith('plugin-') ? message : `The plugin "${this.id}" cannot start. ${message}`,
      );
      if (problem !== this.initFailure?.message && code !== 'plugin-timeout') this.report(problem);
      this.initFailure = new Problem(code, { kind: 'unavailable', problem });
      [this.started, this.hasInitEnded] = [undefined, false];
      throw this.initFailure;
    }
  }

  /** Masks the secrets that its properties have held. */
  hide(text: string): string {
    return [...this.masks.values()].reduce((rest, hide) => hide(rest), text);
  }

  report(message: string): void {
    this.surroundings.host.log(this.id, this.hide(message), 'error');
  }

  private async filledProperties(): ReturnType<Required<Host>['fill']> {
    const [{ host }, { properties }] = [this.surroundings, this.found];
    if (!this.needsHub) return { properties, hide: (text) => text };
    if (host.fill) return host.fill(properties);
    throw new Problem('no-hub', {
      problem: 'Its properties name variables or secrets, which only a hub has.',
    });
  }

  private init(properties: JsonObject): Promise<void> {
    const { host, loadMs } = this.surroundings;
    const log = (message: string): void => host.log(this.id, this.hide(message), 'info');
    this.hasInitEnded = false;
    return this.once('init', (signal) => this.module.init!(properties, { signal, log }), {
      timeoutMs: loadMs,
      log,
    });
  }

  private once<Result>(
    what: string,
    work: (signal: AbortSignal) => Promise<Result> | Result,
    options: CallOptions,
  ): Promise<Result> {
    const watch = new Watch(this, options.log);
    return watch.call(what, () => work(watch.signalWith(options.signal)), options);
  }
}
