import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { atFileEnd } from './file-end';

/** For a `beforeAll` that may have to install its server first. */
export const INSTALL_MS = 600_000;

/** Options for a Java that lives for a minute or so. */
export const QUICK_JAVA = [
  '-XX:+UseSerialGC',
  '-XX:TieredStopAtLevel=1',
  '-XX:+UnlockDiagnosticVMOptions',
  '-XX:-BytecodeVerificationRemote',
];

export async function isListening(port) {
  const socket = connect(port, '127.0.0.1');
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/** Starts a server and waits until `isReady` says so. It ends on disposal, and with this process however that ends. */
export async function startServer(command, isReady, options = {}) {
  const watched = 'exec 3<&0; "$@" & (read _ <&3; kill -9 0) & wait %1 || true; kill -9 0';
  const child = spawn('bash', ['-c', watched, 'bash', ...command], { detached: true, ...options });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => (output = (output + text).slice(-4000)));
  let hasEnded = false;
  const ended = once(child, 'exit').then(() => (hasEnded = true));
  const stop = async () => {
    child.stdin.end();
    await ended;
  };
  atFileEnd(stop);
  for (const deadline = Date.now() + 180_000; !(await isReady().catch(() => false)); await sleep(100)) {
    if (!hasEnded && Date.now() < deadline) continue;
    await stop();
    throw new Error(`${command[0]} did not start:\n${output}`);
  }
  return { output: () => output, [Symbol.asyncDispose]: stop };
}
