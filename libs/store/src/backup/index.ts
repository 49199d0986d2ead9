export { type DatabaseLayout, dumpDatabase } from './dump';
export { refuseNewerBackup, restoreDatabase } from './restore';
export { countContents } from './contents';
