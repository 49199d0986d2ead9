import { asProblem, fillSecrets, isObstacle } from '@tahini/config';
import type { Plugin } from '@tahini/plugins';
import { Problem } from '@tahini/problem';
import {
  type Connection,
  type LoginContext,
  type ServiceContext,
  untilAborted,
  type User,
} from '@tahini/sdk';
import { Credentials } from '../flow/credentials';
import type { Hub } from '../hub';
import { NodeLog } from './node-log';
import { type Gate, KeptSession } from './sessions';

const SILENCE_MS = 60_000;
const MAX_KEPT_BYTES = 2 ** 20;
/** A shorter part of a session is more likely a word or a number than a credential. */
const SHORTEST_CREDENTIAL = 8;

export interface Errand {
  pluginId: string;
  systemId?: string;
  user: User;
  /** In the log. */
  path: string;
  quotes: readonly string[];
}

const isRefusal = (error: unknown): boolean => (error as Error | undefined)?.name === 'SessionRefused';

const textsIn = (value: unknown): string[] =>
  typeof value === 'string'
    ? [value]
    : typeof value === 'object' && value
      ? Object.values(value).flatMap(textsIn)
      : [];

/** The JSON text of a handle, a project or a task. */
export function keptText(value: unknown): string {
  let text;
  try {
    text = JSON.stringify(value ?? null);
  } catch {
    // The same fault as one that is too large.
  }
  if (text !== undefined && Buffer.byteLength(text) <= MAX_KEPT_BYTES) return text;
  throw new Problem('not-storable', {
    problem: 'What the plugin gave the hub to keep is not JSON of up to 1 MiB.',
  });
}

/** Calls a plugin for one user in one system: logged in, and with its secrets masked. */
export class PluginCalls {
  readonly credentials: Credentials;
  readonly log: NodeLog;
  readonly quotes: Set<string>;
  private opened?: { system: unknown; connection?: Connection; session?: KeptSession };
  private readonly silences = new Set<NodeJS.Timeout>();
  private isClosed = false;

  constructor(
    private readonly hub: Hub,
    private readonly errand: Errand,
  ) {
    this.credentials = new Credentials(hub);
    this.quotes = new Set(errand.quotes);
    this.log = new NodeLog(hub, errand.path, this.quotes, (text) => this.credentials.hide(text));
  }

  get plugin(): Plugin {
    const plugin = this.hub.plugins.get(this.errand.pluginId);
    if (plugin) return plugin;
    throw new Problem('plugin-missing', {
      kind: 'unavailable',
      problem: `The plugin "${this.errand.pluginId}" is not loaded.`,
    });
  }

  /** The plugin is at work, so its minute of silence begins again. */
  noteLife(): void {
    for (const timer of this.silences) timer.refresh();
  }

  /** Gives undefined without a system, or if the plugin has no `security`. */
  private async logIn(signal: AbortSignal, isRefused = false): Promise<unknown> {
    const { security } = this.plugin.module;
    const { session: kept } = await this.open();
    if (!security || !kept) return undefined;
    const gate: Gate = {
      login: () =>
        this.invoke('login', signal, async (context) => {
          const { session, expiresAt } = await security.login(context);
          return { session: this.hidden(session), expiresAt: expiresAt && new Date(expiresAt) };
        }),
      logout: (session) =>
        this.invoke('logout', signal, (context) =>
          security.logout?.({ ...context, session: this.hidden(session) }),
        ).catch((error: unknown) => this.log.write(this.credentials.explain(error).message, 'debug')),
    };
    return this.hidden(await untilAborted(kept.get(gate, isRefused), signal));
  }

  /** Only with `isPatient` may the plugin be silent for over a minute. */
  async call<Result>(
    what: string,
    signal: AbortSignal,
    work: (context: ServiceContext) => Promise<Result> | Result,
    isPatient = false,
  ): Promise<Result> {
    const attempt = async (isRefused: boolean): Promise<Result> => {
      const session = await this.logIn(signal, isRefused);
      return this.invoke(what, signal, (context) => work({ ...context, session }), isPatient);
    };
    try {
      return await attempt(false).catch((error: unknown) =>
        isRefusal(error) && this.plugin.module.security ? attempt(true) : Promise.reject(error as Error),
      );
    } catch (error) {
      if (!isRefusal(error)) throw error;
      throw new Problem('session-refused', {
        kind: 'unavailable',
        problem: `The other system does not take the login of ${this.errand.user.name}.`,
      });
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.log.flush();
    void this.opened?.connection?.close().catch(() => undefined);
  }

  private hidden(session: unknown): unknown {
    for (const text of textsIn(session))
      if (text.length >= SHORTEST_CREDENTIAL) this.credentials.keepSecret(text);
    return session;
  }

  private async open(): Promise<NonNullable<PluginCalls['opened']>> {
    if (this.opened) return this.opened;
    const {
      hub,
      credentials,
      errand: { systemId, pluginId, user },
    } = this;
    const catalog = await hub.catalog();
    if (systemId === undefined) return (this.opened = { system: {} });
    const memory = hub.vault.memoryOf(`${systemId}/${pluginId}/${user.id}`);
    const config = catalog.system(systemId);
    if (!config.component) throw asProblem(config.findings.find(isObstacle)!);
    const system = fillSecrets(config.component, await credentials.unlock(config.secretNames, systemId));
    const connection = await credentials.connect(config, (line, kind) => this.log.write(line, kind));
    return (this.opened = { system, connection, session: new KeptSession(memory, system) });
  }

  private async invoke<Result>(
    what: string,
    outer: AbortSignal,
    work: (context: LoginContext) => Promise<Result> | Result,
    isPatient = false,
  ): Promise<Result> {
    const {
      plugin,
      errand: { systemId, user },
    } = this;
    const { system, connection } = await this.open();
    const ended = new AbortController();
    const problem = `The plugin "${plugin.id}" gave no answer in ${what} within ${SILENCE_MS / 1000} s.`;
    const silence = setTimeout(
      () => isPatient || ended.abort(new Problem('plugin-timeout', { kind: 'unavailable', problem })),
      SILENCE_MS,
    );
    this.silences.add(silence);
    const log: LoginContext['log'] = (line, kind) => {
      this.noteLife();
      if (!this.isClosed) this.log.write(line, kind);
    };
    const hide = (secret: string): void => this.credentials.keepSecret(secret);
    try {
      return await plugin.call(
        what,
        (signal) => work({ systemId, system, connection, user, signal, log, hide }),
        {
          signal: AbortSignal.any([outer, ended.signal]),
          log: (line) => log(line, 'warning'),
        },
      );
    } finally {
      clearTimeout(silence);
      this.silences.delete(silence);
    }
  }
}
