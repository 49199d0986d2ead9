export { consumeIndexTopics } from './consume-topics';
export { fulfilIndexRequests, isUnknownId } from './index-requests';
export type { IndexFailure, IndexOutcome, IndexRequest } from './index-requests';
export { convertToFileDocuments, pipesRunFor, songSystemOf, UNKNOWN_REPOSITORY } from './repository';
