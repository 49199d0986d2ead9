export { deriveKey } from './derive-key';
export { COMMAND_CALLER_ID, issueToken, type TokenClaims, verifyToken } from './token';
export { Signer } from './signer';
