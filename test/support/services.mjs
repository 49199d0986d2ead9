// A hub as separate `tahini serve` processes on loopback, for the tests and the benchmark.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { freePort } from './free-port.mjs';

export const SUBGRAPHS = ['auth', 'datasets', 'logs', 'pipes', 'schedules', 'systems'];

const built = fileURLToPath(new URL('../../dist/tahini.js', import.meta.url));

class Service {
  output = { stdout: '', stderr: '' };

  constructor(name, port, nodeFlags) {
    Object.assign(this, { name, port, nodeFlags, url: `http://127.0.0.1:${port}` });
  }

  async start() {
    const { args, env } = this.launch;
    const child = spawn(process.execPath, [...this.nodeFlags, built, ...args], {
      env: { ...process.env, ...env },
    });
    const printedBefore = this.output.stdout.length;
    for (const stream of ['stdout', 'stderr'])
      child[stream].setEncoding('utf8').on('data', (text) => (this.output[stream] += text));
    Object.assign(this, { child, ended: once(child, 'close').then(([status]) => status) });
    while (!/running at \S+\n/.test(this.output.stdout.slice(printedBefore))) {
      if (await Promise.race([this.ended.then(() => true), sleep(20)]))
        throw new Error(`The ${this.name} service did not start: ${this.output.stderr}`);
    }
  }

  /** Gives the exit status. */
  stop(signal = 'SIGTERM') {
    this.child?.kill(signal);
    return this.ended;
  }
}

/** `env` has the servers and the key. `launchOf` gives a service's arguments and variables, from the plain ones. */
export async function planServices(
  env,
  { gateways = 2, workers = 2, project = undefined, nodeFlags = [], launchOf = (launch) => launch } = {},
) {
  const names = [...Array(gateways).fill('gateway'), ...SUBGRAPHS, ...Array(workers).fill('worker')];
  const all = [];
  for (const name of names) all.push(new Service(name, await freePort(), nodeFlags));
  const named = (name) => all.filter((service) => service.name === name);
  const urls = SUBGRAPHS.map((name) => [`TAHINI_${name.toUpperCase()}_URL`, named(name)[0].url]);
  for (const service of all) {
    const args = [
      'serve',
      service.name,
      '--port',
      String(service.port),
      ...(project ? ['--project', project] : []),
    ];
    service.launch = launchOf({ args, env: { ...env, ...Object.fromEntries(urls) } }, service);
  }
  const stop = (signal) => Promise.all(all.map((service) => service.stop(signal)));
  return {
    all,
    named,
    stop,
    printed: (stream) => all.map(({ output }) => output[stream]).join(''),
    start: () =>
      Promise.all(all.map((service) => service.start())).catch(async (error) => {
        await stop('SIGKILL');
        throw error;
      }),
  };
}
