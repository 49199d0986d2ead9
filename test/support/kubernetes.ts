import { execFile } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findOrInstall } from '@tahini/launcher';
import { createFolder } from './folder';
import { freePort } from './free-port.mjs';
import { isListening, startServer } from './server-process';

const find = (command, conda) =>
  findOrInstall(
    {
      title: command,
      commands: [command],
      folders: [],
      versionArgument: command === 'kubectl' ? '--help' : '--version',
      accepts: () => true,
      packages: { conda },
      otherwise: 'Or put it on the PATH.',
    },
    console.error,
  );

const findKubectl = () => find('kubectl', 'kubernetes-client=1.34');

/** The objects that a folder's kustomization gives. */
export async function kustomize(folder) {
  const { stdout } = await promisify(execFile)(await findKubectl(), ['kustomize', folder]);
  const { parseAllDocuments } = await import('yaml');
  return parseAllDocuments(stdout).map((document) => document.toJS());
}

async function startEtcd(dataDir) {
  const [port, peerUrl] = [await freePort(), `http://127.0.0.1:${await freePort()}`];
  const url = `http://127.0.0.1:${port}`;
  const command = [
    await find('etcd', 'etcd'),
    `--data-dir=${dataDir}`,
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
    '--unsafe-no-fsync',
  ];
  return Object.assign(await startServer(command, () => isListening(port)), { url });
}

/**
 * A real kube-apiserver with etcd. It validates, admits and stores objects and enforces roles, but no controller or
 * kubelet runs. Services get loopback addresses, so that a test can answer in a pod's place.
 */
export async function startKubernetes() {
  const apiServer = await find('kube-apiserver', 'kubernetes-server=1.34');
  const client = await findKubectl();
  const [token, port] = [randomUUID(), await freePort()];
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const folder = await createFolder({
    'tokens.csv': `${token},admin,admin,system:masters\n`,
    'accounts.key': privateKey.export({ type: 'pkcs1', format: 'pem' }),
    kubeconfig: '',
  });
  const file = (name) => join(folder.path, name);
  const authorityFile = file('apiserver.crt');
  const servers = [];

  /** Runs as the cluster's administrator, and gives the output. `input` is a value to send as JSON. */
  async function kubectl(words, input = undefined) {
    const access = [
      `--kubeconfig=${file('kubeconfig')}`,
      `--cache-dir=${file('cache')}`,
      `--server=https://127.0.0.1:${port}`,
      `--certificate-authority=${authorityFile}`,
      `--token=${token}`,
    ];
    const running = promisify(execFile)(client, [...access, ...words]);
    running.child.stdin.end(JSON.stringify(input));
    return (await running).stdout;
  }

  async function stop() {
    for (const server of servers) await server[Symbol.asyncDispose]();
    await folder[Symbol.asyncDispose]();
  }

  try {
    const etcd = await startEtcd(file('etcd'));
    servers.unshift(etcd);
    const command = [
      apiServer,
      `--etcd-servers=${etcd.url}`,
      `--cert-dir=${folder.path}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      `--secure-port=${port}`,
      `--token-auth-file=${file('tokens.csv')}`,
      '--authorization-mode=RBAC',
      '--service-cluster-ip-range=127.77.0.0/24',
      '--service-account-issuer=https://127.0.0.1',
      `--service-account-key-file=${file('accounts.key')}`,
      `--service-account-signing-key-file=${file('accounts.key')}`,
    ];
    const isReady = async () =>
      (await isListening(port)) && (await kubectl(['get', '--raw=/readyz'])) === 'ok';
    servers.unshift(await startServer(command, isReady));
  } catch (error) {
    await stop();
    throw error;
  }
  return { port, authorityFile, kubectl, [Symbol.asyncDispose]: stop };
}
