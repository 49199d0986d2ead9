export * from './alert-rules';
export * from './alerts';
export * from './figures';
export * from './standings';
export * from './workers';
