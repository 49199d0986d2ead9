export { deriveKey } from './derive-key';
export { COMMAND_CALLER_ID, issueToken, verifyToken } from './token';
export { Signer } from './signer';
