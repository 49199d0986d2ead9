export { underOutboundRules, unwatchedSocket } from './driver-sockets';
export { InboundRules } from './inbound';
export type { Arrival } from './inbound';
export { enforceOutbound, isLinkLocalForced, outboundRules } from './outbound';
export { checkNetworkSettings, OPEN_NETWORK } from './settings';
export type { NetworkSettings } from './settings';
