export { Events } from './events';
export type { Topic } from './events';
export { Loop, SWEEP_MS } from './loop';
export { consumePumpJobs, PumpQueue } from './pump-queue';
export { consumeStageJobs } from './runset-queue';
export type { RedisAddress } from './redis';
export { readRedisFacts } from './server-facts';
