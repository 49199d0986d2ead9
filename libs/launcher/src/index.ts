export { hasServers, prepareDataDir } from './data-dir';
export { findOrInstall } from './install';
export { findPrivatePostgres, findPrivateRedis, type PrivateProgram } from './inspect';
export { OLDEST_REDIS } from './redis';
export { OLDEST_POSTGRES, postgresProgram } from './postgres';
export type { Program } from './program';
export { administer, createScratchDatabase, type ScratchDatabase, startScratchPostgres } from './scratch';
export { openPostgres, openServers, type Servers } from './servers';
