import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { loopbackCertificate } from './certificate';
import { createFolder } from './folder';
import { freePort } from './free-port.mjs';
import { isListening, startServer } from './server-process';
import { findSolr } from './solr';

const jarFolders = [
  'cross-dc-manager/lib',
  'modules/cross-dc/lib',
  'server/lib/ext',
  'server/lib',
  'server/solr-webapp/webapp/WEB-INF/lib',
];

/**
 * One broker, from the jars that ship with Solr. `address` is open to all. `secureAddress` needs TLS and SASL, with
 * `login`. `java` is a command that has Kafka's own client on its class path.
 */
export async function startKafka() {
  const solr = await findSolr();
  const java = [...solr.java, '-cp', jarFolders.map((each) => join(solr.home, each, '*')).join(':')];
  const [open, secure, controller] = [await freePort(), await freePort(), await freePort()];
  const { key, cert } = await loopbackCertificate();
  const login = { username: 'hub', password: 'p@ss:/#%41 x' };
  const folder = await createFolder({ 'broker.pem': `${key}\n${cert}` });
  const settings = {
    'process.roles': 'broker,controller',
    'node.id': 1,
    'controller.quorum.voters': `1@127.0.0.1:${controller}`,
    'controller.listener.names': 'CONTROLLER',
    listeners: `PLAINTEXT://127.0.0.1:${open},SASL_SSL://127.0.0.1:${secure},CONTROLLER://127.0.0.1:${controller}`,
    'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT',
    'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-512',
    'listener.name.sasl_ssl.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required user_${login.username}="${login.password}";`,
    'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config':
      'org.apache.kafka.common.security.scram.ScramLoginModule required;',
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': join(folder.path, 'broker.pem'),
    'log.dirs': join(folder.path, 'data'),
    'log.cleaner.backoff.ms': 200,
    'log.cleaner.dedupe.buffer.size': 8_000_000,
    'group.initial.rebalance.delay.ms': 0,
    'offsets.topic.num.partitions': 1,
    'offsets.topic.replication.factor': 1,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
    'transaction.state.log.num.partitions': 1,
  };
  const config = join(folder.path, 'broker.properties');
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  await folder.write({ 'broker.properties': lines.join('') });
  const scram = `SCRAM-SHA-512=[name=${login.username},password="${login.password}"]`;
  const format = ['kafka.tools.StorageTool', 'format', '-t', 'A'.repeat(21) + 'g', '-c', config, '-S', scram];
  await promisify(execFile)(java[0], [...java.slice(1), ...format]);
  const start = () => startServer([...java, 'kafka.Kafka', config], () => isListening(open));
  let server = await start();
  return {
    address: `127.0.0.1:${open}`,
    secureAddress: `127.0.0.1:${secure}`,
    certificate: cert,
    login,
    java,
    /** Kills the broker, and starts it again on the same data. */
    async restart() {
      await server[Symbol.asyncDispose]();
      server = await start();
    },
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await folder[Symbol.asyncDispose]();
    },
  };
}
