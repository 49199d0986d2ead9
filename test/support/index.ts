export { launchChromium } from './chromium';
export { createDatabase, createHubDatabase, postgresUrl, redisUrl, type TestDatabase } from './servers';
export { jsonLines, spawnTahini, tahini } from './command';
export {
  dataset,
  dtl,
  embedded,
  hops,
  manual,
  pipe,
  receiver,
  runset,
  schedule,
  workingSet,
} from './configs';
export { eventually } from './eventually';
export { configFiles, createFolder } from './folder';
export { isSeparate, startHub } from './hub';
export { serve } from './web-server';
export { processes, running, serverPids } from './processes';
export { administrator, Studio } from './studio';
export { freePort } from './free-port.mjs';
export { INSTALL_MS, isListening, startServer } from './server-process';
export { kustomize, startKubernetes } from './kubernetes';
export { loopbackCertificate } from './certificate';
export { startKafka } from './kafka';
export { startLdap } from './ldap';
export { startMailpit } from './mailpit';
export { startOpenSearch } from './opensearch';
export { startSolr } from './solr';
export { serveDocker } from './docker';
export { startMariaDb } from './mariadb';
export { startPostgres } from './postgres';
export { describedApi } from './open-api';
export { startOpenIdProvider } from './openid-provider';
export { findOrInstall } from '@tahini/launcher';
export { blocksOf, checkout, expectPage, manualPages, readText } from './manual';
export { openTerminal } from './terminal';
