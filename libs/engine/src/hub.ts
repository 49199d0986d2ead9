import { Catalog, type ConfigDocument } from '@tahini/config';
import { Signer } from '@tahini/keys';
import { Plugins } from '@tahini/plugins';
import { type Actor, isAdministrator, type Policy, type Rights, UNLIMITED } from '@tahini/policy';
import { enforceOutbound } from '@tahini/network';
import type { Connectors } from '@tahini/sdk';
import { Problem } from '@tahini/problem';
import {
  appendLogEntry,
  ConfigRow,
  type NewLogEntry,
  type Queryable,
  readHubState,
  readPermissionLists,
  readPermissionsVersion,
  type Store,
  VariableRow,
} from '@tahini/store';
import { policyOf } from './permissions/policy-of';
import { pluginHost } from './plugin-host';
import { Vault } from './vault';

/** How other processes hear that Postgres has changed. */
export interface Announcer {
  announce(
    topic: 'config' | 'dataset' | 'pump' | 'run' | 'runset' | 'node' | 'stop' | 'log',
    id?: string,
  ): void;
}

export interface HubOptions {
  store: Store;
  key: Buffer;
  /** They serve one hub. */
  plugins?: Plugins;
  /** By default the built-in ones and the plugins'. */
  connectors?: Connectors;
  /** Without it, a hub that runs beside this process notices its work only when it polls. */
  events?: Announcer;
  /** It holds the key, so no source may read from it. */
  dataDir?: string;
  /** Allows the calls of Sesam's client that wipe data. */
  isDeveloperMode?: boolean;
  /** Hears of entries that are logged outside a transaction, such as what a source remarks on. */
  onLog?: (entry: NewLogEntry) => void;
}

export interface StoredDocument extends ConfigDocument {
  revision: number;
  updatedAt: Date;
  updatedBy: string | null;
}

export interface Configs {
  hubId: string;
  version: number;
  catalog: Catalog;
  projectFolder: string | null;
}

/** One process's view of the hub. */
export class Hub {
  readonly store: Store;
  readonly vault: Vault;
  readonly signer: Signer;
  readonly plugins: Plugins;
  readonly connectors: Connectors;
  readonly events: Announcer;
  readonly dataDir?: string;
  readonly isDeveloperMode: boolean;
  /** No entity has an earlier version, as far as rules can tell. */
  readonly isFirstLoad: boolean = false;
  private readonly onLog: HubOptions['onLog'];
  private loaded?: Configs;
  private loading?: { version: number; configs: Promise<Configs> };
  private ruling?: { catalog: Catalog; version: number; loading: Promise<Policy> };

  constructor({
    store,
    key,
    plugins = new Plugins(),
    connectors = plugins.connectors,
    events,
    dataDir,
    isDeveloperMode = false,
    onLog,
  }: HubOptions) {
    this.isDeveloperMode = isDeveloperMode;
    this.onLog = onLog;
    this.store = store;
    this.connectors = connectors;
    this.vault = new Vault(store, key);
    this.signer = new Signer(key);
    this.events = events ?? { announce: () => undefined };
    this.dataDir = dataDir;
    this.plugins = plugins;
    plugins.serve(pluginHost(this));
  }

  /** Never stale, and one small query when nothing has changed. All work starts here, so it also brings the outbound rules. */
  async configs(): Promise<Configs> {
    const { network, isTrial, ...hub } = await readHubState(this.store);
    enforceOutbound(network);
    if (this.loading?.version !== hub.version) {
      const configs = this.loadCatalog(isTrial).then((catalog) => (this.loaded = { ...hub, catalog }));
      configs.catch(() => (this.loading = undefined));
      this.loading = { version: hub.version, configs };
    }
    return this.loading.configs;
  }

  async catalog(): Promise<Catalog> {
    return (await this.configs()).catalog;
  }

  /** Without an actor, the rights of the public. */
  async rightsOf(actor: Actor | undefined): Promise<Rights> {
    return actor && isAdministrator(actor) ? UNLIMITED : (await this.policy()).rightsOf(actor);
  }

  /** Never stale, like the configs. */
  async policy(): Promise<Policy> {
    const [catalog, version] = await Promise.all([this.catalog(), readPermissionsVersion(this.store)]);
    if (this.ruling?.catalog !== catalog || this.ruling.version !== version) {
      const loading = readPermissionLists(this.store).then((lists) => policyOf(catalog, lists));
      loading.catch(() => (this.ruling = undefined));
      this.ruling = { catalog, version, loading };
    }
    return this.ruling.loading;
  }

  requireDeveloperMode(): void {
    if (this.isDeveloperMode) return;
    throw new Problem('developer-mode-only', {
      kind: 'denied',
      problem: 'This call can wipe data, so it works only in developer mode.',
      remedy: 'On a hub whose data you can do without, use "tahini start --developer-mode".',
    });
  }

  async log(entry: NewLogEntry, db: Queryable = this.store): Promise<void> {
    this.onLog?.(entry);
    await appendLogEntry(db, entry);
    this.events.announce('log');
  }

  private async loadCatalog(isTrial: boolean): Promise<Catalog> {
    const [documents, variables] = await this.store.orm.transaction(
      'REPEATABLE READ',
      async (tables) =>
        [await tables.find(ConfigRow), await tables.find(VariableRow, { order: { name: 'ASC' } })] as const,
    );
    const contents = {
      documents,
      isTrial,
      variables: new Map(variables.map(({ name, value }) => [name, value])),
    };
    return new Catalog(contents, this.connectors, this.loaded?.catalog);
  }
}
