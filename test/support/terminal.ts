import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { spawnTahini } from './command';
import { eventually } from './eventually';
import { createFolder } from './folder';
import { checkout } from './manual';

const built = fileURLToPath(new URL('dist/tahini.js', checkout));

/**
 * A shell in `cwd` for the manual's commands, whose variables last from one to the next. The manual's address stands
 * for `url`, or for the hub that was last started here. `curl` fails on an error's status.
 */
export async function openTerminal(cwd, { url = undefined, env = {} } = {}) {
  const home = await createFolder({
    tahini: `#!/bin/sh\nexec "${process.execPath}" "${built}" "$@"\n`,
    '.curlrc': 'fail\nno-progress-meter\n',
    variables: '',
  });
  await chmod(`${home.path}/tahini`, 0o755);
  const lasting = [];

  function shell(script) {
    const variables = `"${home.path}/variables"`;
    const whole = `set -ae; . ${variables}; exec 2>&1\n${script}\nexport -p > ${variables}`;
    const child = spawn('sh', ['-c', whole.replaceAll('http://127.0.0.1:9042', url)], {
      cwd,
      env: { ...process.env, PATH: `${home.path}:${process.env.PATH}`, CURL_HOME: home.path, ...env },
    });
    const started = { child, printed: '', ended: once(child, 'close') };
    child.stdout.setEncoding('utf8').on('data', (text) => (started.printed += text));
    return started;
  }

  async function type(script) {
    const started = shell(script);
    const [status] = await started.ended;
    if (status !== 0) throw new Error(`${script}\nended with ${status}:\n${started.printed}`);
    return started.printed;
  }

  async function startHub(command) {
    const words = command
      .replace(/[&#].*/s, '')
      .trim()
      .split(' ');
    const hub = spawnTahini([...words.slice(1), '--port', '0'], { cwd, env });
    lasting.push(hub);
    url = await eventually(() => {
      const address = /running at (\S+)\n/.exec(hub.output.stdout)?.[1];
      if (!address) throw new Error(`${command}\nhas not started: ${hub.output.stderr}`);
      return address;
    }, 90_000);
    await type(`TAHINI_NODE=${url}`);
    return hub.output.stdout;
  }

  async function follow(command) {
    const started = shell(`exec ${command}`);
    lasting.push(started);
    await Promise.race([once(started.child.stdout, 'data'), started.ended]);
    return started.printed;
  }

  /** As Ctrl-C, for all that is still running. */
  const interrupt = () => Promise.all(lasting.splice(0).map(({ child, ended }) => (child.kill(), ended)));

  if (url) await type(`TAHINI_NODE=${url}`);
  return {
    get url() {
      return url;
    },
    /** Gives what it printed, and fails unless it succeeds. One that stays gives its first output. */
    type: (command) =>
      (command.startsWith('tahini start') ? startHub : command.includes('--follow') ? follow : type)(command),
    interrupt,
    async [Symbol.asyncDispose]() {
      await interrupt();
      await home[Symbol.asyncDispose]();
    },
  };
}
