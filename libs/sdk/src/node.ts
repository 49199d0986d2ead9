import type { Entity } from '@tahini/entity';
import type { EarlierStep, ResultWriters } from './node-results';
import type { Connection } from './system';

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json | undefined };
export type JsonObject = Record<string, Json | undefined>;

/** What a plugin keeps and is given back, for the type checker. All are plain JSON. */
export interface Shapes {
  /** The options of its system. */
  system: unknown;
  /** What `login` gives. */
  session: unknown;
  /** What `projects.create` gives. */
  project: unknown;
}

type Answer<Result> = Promise<Result> | Result;

export interface User {
  id: string;
  name: string;
  /** Null for the command line and the project folder, which have no account. */
  email: string | null;
}

export interface LoginContext<Own extends Shapes = Shapes> {
  /** Undefined for a node that needs no system. */
  systemId: string | undefined;
  /** The system's options, with variables and secrets filled in. */
  system: Own['system'];
  /** The same connection that a source or a sink would get. */
  connection: Connection | undefined;
  user: User;
  /** Aborts on a cancel, at the time limit, and when the hub stops. */
  signal: AbortSignal;
  /** Secrets and the session are masked. */
  log: (message: string, kind?: 'info' | 'debug' | 'warning') => void;
  /** Keeps a credential that came neither from `$SECRET` nor from `login` out of logs and errors. */
  hide: (secret: string) => void;
}

export interface ServiceContext<Own extends Shapes = Shapes> extends LoginContext<Own> {
  /** Undefined without a system, or if the plugin has no `security`. */
  session: Own['session'];
}

/** Throw it when the other system no longer takes the session. The hub logs in again, and repeats the call once. */
export class SessionRefused extends Error {
  override readonly name = 'SessionRefused';
}

export interface SecurityService<Own extends Shapes = Shapes> {
  /** The hub keeps the session for this system and user, encrypted, until shortly before `expiresAt`. */
  login(context: LoginContext<Own>): Answer<{ session: Own['session']; expiresAt?: Date }>;
  /** Called for a session that the hub gives up while it may still be valid. */
  logout?(context: ServiceContext<Own>): Answer<void>;
}

export interface RunsetFacts {
  id: string;
  /** Its id, if it has no name. */
  name: string;
  description?: string;
}

export interface NodeFacts {
  /** Unique in its runset. */
  id: string;
  type: string;
  /** Its id, if it has no name. */
  name: string;
}

/** Something in the other system, with the `key` of the call that created it. */
export interface Listed<Remote> {
  key: string;
  remote: Remote;
}

export interface ProjectContext<Own extends Shapes = Shapes> extends ServiceContext<Own> {
  runset: RunsetFacts;
  /** The same for each try of one change, and for no other. */
  key: string;
}

/** A runset has a project in each system that one of its steps uses. */
export interface ProjectService<Own extends Shapes = Shapes> {
  create(context: ProjectContext<Own>): Answer<Own['project']>;
  /** What it gives, if anything, replaces `project`. */
  update?(context: ProjectContext<Own>, project: Own['project']): Answer<Own['project'] | void>;
  /** It must succeed if the project is gone already. */
  delete?(context: ProjectContext<Own>, project: Own['project']): Answer<void>;
  /** The project as it is now. With null it is gone, and the hub creates it again. */
  get?(context: ProjectContext<Own>, project: Own['project']): Answer<Own['project'] | null>;
  /** Asked before `create` is tried again, so that a lost answer makes no second project. */
  list?(context: ProjectContext<Own>): Answer<Listed<Own['project']>[]>;
}

export interface NodeChange<Config = JsonObject, Own extends Shapes = Shapes> extends ProjectContext<Own> {
  node: NodeFacts;
  /** Checked against the manifest's schema, with its defaults and variables filled in. */
  config: Config;
  /** Undefined without a system, or if the plugin has no `projects`. */
  project: Own['project'];
}

/** A node has a task in its system. What `create` gives is kept as the node's `remote`. */
export interface NodeService<Config = JsonObject, Remote = unknown, Own extends Shapes = Shapes> {
  create?(context: NodeChange<Config, Own>): Answer<Remote>;
  /** In place of `create`, for a node that is a copy of another in the same system. */
  copy?(context: NodeChange<Config, Own>, original: Remote): Answer<Remote>;
  /** What it gives, if anything, replaces `remote`. */
  update?(context: NodeChange<Config, Own>, remote: Remote): Answer<Remote | void>;
  /** It must succeed if the task is gone already. */
  delete?(context: NodeChange<Config, Own>, remote: Remote): Answer<void>;
  /** The task as it is now. With null it is gone, and the hub creates it again. */
  refresh?(context: NodeChange<Config, Own>, remote: Remote): Answer<Remote | null>;
  /** The project's tasks. Asked before `create` or `copy` is tried again, so that a lost answer makes no second one. */
  list?(context: NodeChange<Config, Own>): Answer<Listed<Remote>[]>;
  /** Follows the step's `read_only`. */
  setReadOnly?(context: NodeChange<Config, Own>, remote: Remote, isReadOnly: boolean): Answer<void>;
}

export interface DatasetBatch {
  entities: Entity[];
  /** Give it as `after` to go on behind this batch. */
  offset: number;
}

/** With the rights of the user. Whoever may not read a dataset that a node has read sees none of its results. */
export interface DatasetReader {
  /** The offset of the dataset's last version, or -1, and how many entities it has. */
  describe(id: string): Promise<{ end: number; count: number }>;
  /** The latest version of each entity that is not deleted, oldest first. */
  read(id: string, range?: { after?: number; upTo?: number }): AsyncIterable<DatasetBatch>;
}

export interface NodeContext<
  Config = JsonObject,
  Remote = unknown,
  Own extends Shapes = Shapes,
> extends NodeChange<Config, Own> {
  runId: number;
  /** The same for each call of one step, also after a restart. A resumed run has a new one. */
  key: string;
  /** Undefined if the node has no `create`. */
  remote: Remote;
  /** The working set's, under the runset's and the schedule's parameters. */
  variables: JsonObject;
  /** From 0 to 1. */
  progress: (share: number) => void;
  results: ResultWriters;
  earlierSteps: () => Promise<EarlierStep[]>;
  datasets: DatasetReader;
  /** Where the hub answers. Undefined under `tahini run`. */
  hubUrl: string | undefined;
  /** A bearer token for the hub's API, with the user's rights. It lasts 15 minutes. */
  hubToken: () => Promise<string>;
  /** A POST to it makes the hub ask for `status` at once. It holds for this step alone. Undefined under `tahini run`. */
  callbackUrl: string | undefined;
}

export type TaskState = 'accepted' | 'running' | 'succeeded' | 'failed' | 'cancelled';

export interface TaskStatus<Handle = unknown> {
  state: TaskState;
  /** From 0 to 1. */
  progress?: number;
  /** New lines. Keep the place that you have reached in `handle`. */
  log?: readonly string[];
  /** Goes into the log, and the task goes on. */
  warning?: string;
  /** Why it has failed. */
  error?: string;
  /** Replaces the handle, in the transaction that stores `log`. */
  handle?: Handle;
  /** When to ask again. By default that grows from 1 s to 30 s with the task's age. */
  askAgainInMs?: number;
}

export interface Execution<Config = JsonObject, Remote = unknown, Own extends Shapes = Shapes> {
  /** Gives a reason if the step cannot run. */
  validate?(context: NodeContext<Config, Remote, Own>): Answer<string | undefined>;
}

export interface ShortExecution<
  Config = JsonObject,
  Remote = unknown,
  Own extends Shapes = Shapes,
> extends Execution<Config, Remote, Own> {
  /** Returning is success, and throwing is failure. */
  execute(context: NodeContext<Config, Remote, Own>): Answer<void>;
  /** Running it twice does no harm. Otherwise a step that a crash has cut off fails. */
  isRepeatable?: boolean;
}

export interface LongExecution<
  Config = JsonObject,
  Remote = unknown,
  Handle = unknown,
  Own extends Shapes = Shapes,
> extends Execution<Config, Remote, Own> {
  /** Starts the task, and gives a handle to it, which is stored. */
  submit(context: NodeContext<Config, Remote, Own>): Answer<Handle>;
  /**
   * Asked when a crash has come between `submit` and the storing of its handle. Gives the task that was submitted with
   * `context.key`, or undefined to have it submitted. Without it, such a step fails.
   */
  find?(context: NodeContext<Config, Remote, Own>): Answer<Handle | undefined>;
  /** If it throws, it is asked again until the step's time limit. */
  status(context: NodeContext<Config, Remote, Own>, handle: Handle): Answer<TaskStatus<Handle>>;
  /** Writes the results of a task that has succeeded or failed. It may be called again after a crash. */
  result?(context: NodeContext<Config, Remote, Own>, handle: Handle): Answer<void>;
  /** Called when the run is cancelled, and at the time limit. */
  cancel?(context: NodeContext<Config, Remote, Own>, handle: Handle): Answer<void>;
}

export type NodeDefinition<
  Config = JsonObject,
  Remote = unknown,
  Handle = unknown,
  Own extends Shapes = Shapes,
> = NodeService<Config, Remote, Own> &
  (ShortExecution<Config, Remote, Own> | LongExecution<Config, Remote, Handle, Own>);

/** What a plugin offers to runsets. `nodes` has an entry for each type that its manifest declares. */
export interface NodeServices<Own extends Shapes = Shapes> {
  security?: SecurityService<Own>;
  projects?: ProjectService<Own>;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- each node has types of its own
  nodes?: Record<string, NodeDefinition<any, any, any, Own>>;
}

export const defineNode = <
  Config = JsonObject,
  Remote = unknown,
  Handle = unknown,
  Own extends Shapes = Shapes,
>(
  definition: NodeDefinition<Config, Remote, Handle, Own>,
): NodeDefinition<Config, Remote, Handle, Own> => definition;
