export * from './mirrors';
export * from './node-users';
export * from './node-work';
export * from './results';
export * from './tasks';
