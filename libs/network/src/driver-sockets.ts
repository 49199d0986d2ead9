import { AsyncLocalStorage } from 'node:async_hooks';
import { type LookupFunction, Socket, type TcpSocketConnectOpts } from 'node:net';
import { Problem } from '@tahini/problem';
import { peerAt } from './address-list';
import { outboundRules } from './outbound';

/** The host of a driver that looks it up itself, and gives its socket only an address. */
export interface KnownHost {
  host: string;
  /** Its protocol cannot send the driver on to another server. */
  isOnlyHost?: boolean;
}

interface Watch {
  nameOf(address: string): string | undefined;
  refusal?: Problem;
}

type Options = TcpSocketConnectOpts & { path?: string };
type Connect = (this: Socket, ...args: unknown[]) => Socket;

const watches = new AsyncLocalStorage<Watch>();
const sockets = Socket.prototype as unknown as { connect: Connect };
const plainConnect = sockets.connect;
let watching = 0;

/** `connect` takes options, a port and a host, or a path. Node's own callers wrap them in an array. */
function optionsIn([first, second]: unknown[]): Options {
  if (typeof first === 'object') return first as Options;
  if (Number.isNaN(Number(first))) return { path: first as string, port: 0 };
  return { port: Number(first), host: typeof second === 'string' ? second : undefined };
}

const localSocket = (): Problem =>
  new Problem('outbound-denied', { kind: 'denied', problem: 'A system cannot be a Unix socket of the hub.' });

function checked(options: Options, watch: Watch): Options {
  const rules = outboundRules();
  const [host, port] = [options.host || 'localhost', Number(options.port)];
  const { address } = peerAt(host);
  const refusal = options.path
    ? localSocket()
    : address
      ? rules.refusalOf({ name: watch.nameOf(address), address, port })
      : rules.earlyRefusalOf(host, port);
  const resolve: LookupFunction = refusal
    ? (_name, _options, callback) => process.nextTick(callback, refusal, [])
    : rules.lookupFor(port, options.lookup);
  const lookup: LookupFunction = (name, how, callback) =>
    resolve(name, how, (error, found, family) => {
      if (!(error instanceof Problem)) return callback(error, found, family);
      watch.refusal = error;
      // Some drivers write their own code on the error that they get.
      callback(new Error(error.message), []);
    });
  // Every driver copes with a name that cannot be looked up, so a refusal takes that form.
  return refusal ? { host: 'refused.invalid', port, lookup } : { ...options, lookup };
}

const watchedConnect: Connect = function (...given) {
  const watch = watches.getStore();
  if (!watch) return plainConnect.apply(this, given);
  const args = given.flat();
  const onConnect = args.find((each) => typeof each === 'function');
  return plainConnect.call(this, checked(optionsIn(args), watch), onConnect);
};

/** For the hub's own database, which a plugin may make it connect to in the middle of its work. */
export const unwatchedSocket = (): Socket => Object.assign(new Socket(), { connect: plainConnect });

/**
 * Holds each socket that `work` opens to the outbound rules. Most drivers have no hook for that, and some go on to
 * servers that the first one names: Kafka's brokers, SQL Server's routing, Oracle's listeners.
 */
export async function underOutboundRules<Result>(
  work: () => Promise<Result>,
  known?: KnownHost,
): Promise<Result> {
  const name = known && peerAt(known.host).name;
  const addresses = name && !known.isOnlyHost ? await outboundRules().addressesOf(name) : [];
  const watch: Watch = {
    nameOf: (address) => (known?.isOnlyHost || addresses.includes(address) ? name : undefined),
  };
  if (watching++ === 0) sockets.connect = watchedConnect;
  try {
    return await watches.run(watch, work);
  } catch (error) {
    throw watch.refusal ?? error;
  } finally {
    if (--watching === 0) {
      sockets.connect = plainConnect;
      // While it is enabled, every promise of the thread pays for it.
      watches.disable();
    }
  }
}
