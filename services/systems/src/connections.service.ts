import { Injectable } from '@nestjs/common';
import { identify, type System } from '@tahini/config';
import { type Microservice, MicroserviceConnection } from '@tahini/connectors';
import { authorizeTrial, catalogAfter, Hub, type OpenSystem, openSystem } from '@tahini/engine';
import { Problem } from '@tahini/problem';
import type { Connection, ProxyRequest, ProxyResponse } from '@tahini/sdk';
import { type Caller, journalUnexpected, toProblem } from '@tahini/subgraph';
import type { Container, SystemColumn, SystemTable } from './connection.types';
import { hasContainer } from './hosting';
import type { SystemStatus } from './status.types';
import { failed, passed, type Verdict } from './verdict';

const ANSWER_SECONDS = 30;
const START_SECONDS = 30 * 60;
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$/;

function microserviceOf(connection: Connection): Microservice {
  if (connection instanceof MicroserviceConnection) return connection.microservice;
  throw new Problem('no-container', { problem: 'The hub runs no container for this system.' });
}

/** All that the hub asks of a system outside a run. Whatever comes back has its secrets masked. */
@Injectable()
export class ConnectionsService {
  private readonly stopping = new AbortController();

  constructor(private readonly hub: Hub) {}

  /** Ends the questions that are open. */
  stop(): void {
    this.stopping.abort(
      new Problem('hub-stopping', { kind: 'unavailable', problem: 'The hub is stopping.' }),
    );
  }

  /** `prepare` may start or reload a microservice first. */
  async test(system: System, prepare?: (microservice: Microservice) => Promise<void>): Promise<Verdict> {
    try {
      if (prepare)
        await this.ask(system, ({ connection }) => prepare(microserviceOf(connection)), START_SECONDS);
      const found = await this.ask(system, async ({ connection, hide }, signal) =>
        hide(await connection.test(signal)),
      );
      return passed(found, hasContainer(system));
    } catch (error) {
      this.stopping.signal.throwIfAborted();
      return failed(toProblem(error), hasContainer(system));
    }
  }

  /** It sees the secrets of the saved system with its id, so it is audited as a save would be. */
  async testConfig(caller: Caller, text: string): Promise<SystemStatus> {
    const document = identify({ text });
    if (document.kind !== 'system')
      throw new Problem('wrong-kind', { problem: `"${document.id}" is a ${document.kind}, not a system.` });
    await authorizeTrial(this.hub, await this.hub.rightsOf(caller), text, true);
    const system = catalogAfter(await this.hub.catalog(), { saved: [document] }).system(document.id);
    await this.audit(caller, system.id, `Tested an unsaved config of the system "${system.id}".`);
    return this.test(system);
  }

  async tables(id: string): Promise<SystemTable[]> {
    return this.ask(
      await this.system(id),
      async ({ connection }, signal) => (await connection.tables?.(signal)) ?? [],
    );
  }

  async columns(id: string, table: { schema?: string; name: string }): Promise<SystemColumn[]> {
    return this.ask(
      await this.system(id),
      async ({ connection }, signal) => (await connection.columns?.(table, signal)) ?? [],
    );
  }

  async container(id: string): Promise<Container | undefined> {
    return this.ask(await this.system(id), async ({ connection, hide }) => {
      const instance = await microserviceOf(connection).inspect();
      return instance && { ...instance, image: hide(instance.image) };
    });
  }

  /** The last lines, or all after `since`. */
  async *log(id: string, since?: string): AsyncGenerator<string> {
    if (since !== undefined && !(TIME.test(since) && Date.parse(since) >= 0)) {
      throw new Problem('invalid-parameter', {
        problem: '"since" is not valid.',
        remedy: 'Give a time such as 2026-11-08T08:28:45.880594510Z.',
      });
    }
    const open = await openSystem(this.hub, await this.system(id));
    for await (const line of this.draining(open, () => microserviceOf(open.connection).log({ since })))
      yield open.hide(line);
  }

  /** The connection closes when the request's signal aborts, which it must do at the latest when the reply ends. */
  async proxy(id: string, request: ProxyRequest): Promise<ProxyResponse> {
    if (request.method === 'TRACE') {
      const problem = "A TRACE is not passed on, since its answer would show the system's credentials.";
      throw new Problem('no-proxy', { kind: 'denied', problem });
    }
    const open = await openSystem(this.hub, await this.system(id));
    const { connection, explain } = open;
    const close = (): void => void connection.close().catch(journalUnexpected);
    if (request.signal.aborted) close();
    request.signal.throwIfAborted();
    request.signal.addEventListener('abort', close);
    if (!connection.proxy)
      throw new Problem('no-proxy', {
        problem: `The system "${id}" does not speak HTTP, so it has no proxy.`,
      });
    const response = await connection
      .proxy(request)
      .catch((error: unknown) => Promise.reject(explain(error)));
    return open.concealAnswer({ ...response, body: this.draining(open, () => response.body) });
  }

  audit(caller: Caller, id: string, message: string): Promise<void> {
    return this.hub.log({ kind: 'audit', path: `systems/${id}`, message, accountId: caller.id });
  }

  private async system(id: string): Promise<System> {
    return (await this.hub.catalog()).system(id);
  }

  private async *draining<Item>(open: OpenSystem, items: () => AsyncIterable<Item>): AsyncGenerator<Item> {
    try {
      yield* items();
    } catch (error) {
      throw open.explain(error);
    } finally {
      await open.connection.close();
    }
  }

  private async ask<Answer>(
    system: System,
    question: (open: OpenSystem, signal: AbortSignal) => Promise<Answer>,
    seconds = ANSWER_SECONDS,
  ): Promise<Answer> {
    const open = await openSystem(this.hub, system);
    const patience = new AbortController();
    const problem = `The system did not answer within ${seconds} s.`;
    const timer = setTimeout(
      () => patience.abort(new Problem('no-answer', { kind: 'unavailable', problem })),
      seconds * 1000,
    );
    const signal = AbortSignal.any([patience.signal, this.stopping.signal]);
    try {
      signal.throwIfAborted();
      return await new Promise<Answer>((resolve, reject) => {
        signal.onabort = () => reject(signal.reason as Error);
        question(open, signal).then(resolve, reject);
      });
    } catch (error) {
      throw open.explain(error);
    } finally {
      clearTimeout(timer);
      signal.onabort = null;
      // A driver may take its whole timeout to give up a connection that it is still making.
      void open.connection.close().catch(() => undefined);
    }
  }
}
