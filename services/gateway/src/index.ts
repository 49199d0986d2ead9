export { composeSupergraph } from './compose';
export { OpenApiController } from './openapi.controller';
export { gatewayControllers, serveGateway } from './serve';
export type { Listening } from './listen';
export { serveAlone } from './remote/serve-alone';
