import type { z } from 'zod';
import type { Definition } from './definition';
import type { Mail } from './mail';

export interface Table {
  schema?: string;
  name: string;
  isView: boolean;
}

export interface Column {
  name: string;
  /** As the system names it. */
  type: string;
  isNullable: boolean;
  isKey: boolean;
  /** The system gives it a value when a new row has none. */
  hasDefault?: boolean;
  /** Only the system can write it. */
  isComputed?: boolean;
}

export interface ProxyRequest {
  method: string;
  /** Relative to the system, still percent-encoded, with its query. */
  path: string;
  headers: Record<string, string>;
  body?: AsyncIterable<Uint8Array>;
  signal: AbortSignal;
}

export interface ProxyResponse {
  status: number;
  /** A `location` within the system is relative to it, as a request's `path` is. */
  headers: Record<string, string | string[] | undefined>;
  body: AsyncIterable<Uint8Array>;
}

export interface Connection {
  /** Throws unless the system answers and takes the credentials. It changes nothing there, and says what it found. */
  test(signal: AbortSignal): Promise<string>;
  tables?(signal: AbortSignal): Promise<Table[]>;
  columns?(table: Pick<Table, 'schema' | 'name'>, signal: AbortSignal): Promise<Column[]>;
  /** Passes a caller's request on, with the system's credentials. Any status is an answer. */
  proxy?(request: ProxyRequest): Promise<ProxyResponse>;
  /** Of a `system:smtp`. It throws unless the server has taken the mail for every recipient. */
  sendMail?(mail: Mail, signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

/** Text that a system keeps between runs, such as a token. It is stored encrypted, and all workers share it. */
export interface SystemMemory {
  read(): Promise<string | undefined>;
  /** One caller at a time, across workers, gets what is stored and gives what to store. That is also the result. */
  update(change: (stored: string | undefined) => Promise<string>): Promise<string>;
}

export interface SystemContext {
  id: string;
  /** Tells this hub from others that use the same outside resources. */
  hubId: string;
  memory: SystemMemory;
  /** If the URL's host and port are a microservice's id and port, the means to start it and find its socket. */
  microserviceAt?: (url: URL) => (() => Promise<{ hostname: string; port: number }>) | undefined;
  /** Gives a secret that the config names, for one that stands in a `data` option. */
  secret: (name: string) => string;
  /** Keeps a credential that did not come from `$SECRET`, such as a token, out of logs and errors. */
  hide: (secret: string) => void;
  /** Writes to the log, with secrets masked. */
  log: (message: string, kind?: 'info' | 'debug') => void;
}

export interface SystemDefinition<Options extends z.ZodObject = z.ZodObject> extends Definition<Options> {
  /** Called once per run, with variables and secrets filled in. It contacts nothing until the connection is used. */
  connect(config: z.output<Options>, context: SystemContext): Connection;
}

export const defineSystem = <Options extends z.ZodObject>(
  definition: SystemDefinition<Options>,
): SystemDefinition<Options> => definition;
