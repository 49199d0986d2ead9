import { asProblem, type Catalog, fillSecrets, isObstacle, type System } from '@tahini/config';
import type { Entity } from '@tahini/entity';
import { hostingOf, type MicroserviceConnection } from '@tahini/connectors';
import { messageOf, Problem } from '@tahini/problem';
import type { Connection, ProxyResponse, SystemContext } from '@tahini/sdk';
import type { NewLogEntry } from '@tahini/store';
import type { Hub } from '../hub';
import { Mask } from './mask';

const MAX_MESSAGE_LENGTH = 4000;

/** Hands secrets to connectors for one piece of work, and keeps them out of all that it says. */
export class Credentials {
  private readonly mask = new Mask();

  constructor(private readonly hub: Hub) {}

  async unlock(names: readonly string[], systemId?: string): Promise<(name: string) => string> {
    const read = await this.hub.vault.unlock(names, systemId);
    return (name) => this.mask.add(read(name));
  }

  async connect({ id, component, secretNames }: System, log: SystemContext['log']): Promise<Connection> {
    const { hubId, catalog } = await this.hub.configs();
    await this.hub.plugins.get(component!.definition.type.replace('system:', ''))?.ready();
    const secret = await this.unlock(secretNames, id);
    return component!.definition.connect(fillSecrets(component!, secret), {
      id,
      hubId,
      microserviceAt: (url) => this.microserviceAt(url, catalog, log),
      secret,
      memory: this.hub.vault.memoryOf(id),
      hide: (secret) => this.keepSecret(secret),
      log,
    });
  }

  /** For a credential that did not come from the vault. */
  keepSecret(secret: string): void {
    this.mask.add(secret);
  }

  logTo(entry: Omit<NewLogEntry, 'kind' | 'message'>): SystemContext['log'] {
    return (message, kind = 'info') =>
      void this.hub.log({ ...entry, kind, message: this.hide(message) }).catch(() => undefined);
  }

  /** What went wrong, fit to be stored and shown. */
  explain(error: unknown): Problem {
    const { code, kind } =
      error instanceof Problem ? error : { code: 'unexpected', kind: 'unavailable' as const };
    return new Problem(code, { kind, problem: this.hide(messageOf(error)) });
  }

  conceal(entity: Entity): Entity {
    return this.mask.conceal(entity);
  }

  /** A system may quote the credentials that the hub added to a caller's request. */
  concealAnswer({ status, headers, body }: ProxyResponse): ProxyResponse {
    const sparesShort = status < 400;
    const hide = (value: string): string => this.mask.hideWhole(value, sparesShort);
    return {
      status,
      headers: Object.fromEntries(
        Object.entries(headers).map(([name, value]) => [
          name,
          name === 'content-length' ? value : Array.isArray(value) ? value.map(hide) : value && hide(value),
        ]),
      ),
      body: this.mask.pass(body, sparesShort),
    };
  }

  hide(message: string): string {
    const start = this.hub.plugins.hide(message.slice(0, 2 * MAX_MESSAGE_LENGTH));
    return this.mask.apply(start).slice(0, MAX_MESSAGE_LENGTH);
  }

  /** In Sesam a microservice's id is a host name, which URL and REST systems use. */
  private microserviceAt(
    url: URL,
    { systems }: Catalog,
    log: SystemContext['log'],
  ): ReturnType<Required<SystemContext>['microserviceAt']> {
    const system = systems.get(url.hostname);
    const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
    if (!system?.component || hostingOf(system.component)?.port !== port) return undefined;
    // It sends no request, so it has no sockets to close.
    let connecting: Promise<Connection> | undefined;
    return async () =>
      ((await (connecting ??= this.connect(system, log))) as MicroserviceConnection).microservice.locate();
  }
}

export interface OpenSystem extends Pick<Credentials, 'explain' | 'hide' | 'conceal' | 'concealAnswer'> {
  connection: Connection;
}

/** Connects to a system outside any run. The caller closes the connection, and passes errors through `explain`. */
export async function openSystem(hub: Hub, system: System): Promise<OpenSystem> {
  if (!system.component) throw asProblem(system.findings.find(isObstacle)!);
  const credentials = new Credentials(hub);
  const explain = (error: unknown): Problem => credentials.explain(error);
  const log = credentials.logTo({ path: `systems/${system.id}` });
  const connection = await credentials
    .connect(system, log)
    .catch((error: unknown) => Promise.reject(explain(error)));
  return {
    connection,
    explain,
    hide: (text) => credentials.hide(text),
    conceal: (entity) => credentials.conceal(entity),
    concealAnswer: (answer) => credentials.concealAnswer(answer),
  };
}
