export { actorOf, maySee, requireRunning, requireSight } from './acting';
export { acceptCallback, TASK_TOKEN_PREFIX } from './callbacks';
export { type Page, pagesOf } from './links';
export { discardMirrorChange, refreshMirrors } from './mirror-operations';
export { isProject } from './mirror-plan';
export { NodeWorker } from './node-worker';
export { resultFile, resultLines } from './stored-results';
