import type { Connectors } from '@tahini/sdk';
import { binarySource } from './binary/source';
import { csvEndpointSink } from './csv/sink';
import { csvSource } from './csv/source';
import { mergeDatasetsSource } from './dataset/merge-datasets-source';
import { mergeSource } from './dataset/merge-source';
import { datasetSink } from './dataset/sink';
import { datasetSource } from './dataset/source';
import { unionSource } from './dataset/union-source';
import { elasticsearchSink } from './elasticsearch/sink';
import { elasticsearchSystem } from './elasticsearch/system';
import { embeddedSource } from './embedded/source';
import { emptySource } from './empty/source';
import { excelEndpointSink } from './excel/sink';
import { excelSource } from './excel/source';
import { httpEndpointSink } from './http-endpoint/sink';
import { httpEndpointSource } from './http-endpoint/source';
import { httpTransform } from './http-transform/transform';
import { jsonSchemaTransform } from './json-schema/transform';
import { jsonSink } from './json/sink';
import { jsonSource } from './json/source';
import { kafkaSink } from './kafka/sink';
import { kafkaSource } from './kafka/source';
import { kafkaSystem } from './kafka/system';
import { ldapSource } from './ldap/source';
import { ldapSystem } from './ldap/system';
import { mailSink } from './mail/sink';
import { smtpSystem } from './mail/system';
import { microserviceSystem } from './microservice/system';
import { nullSink } from './null/sink';
import { restSink } from './rest/sink';
import { restSource } from './rest/source';
import { restSystem } from './rest/system';
import { restTransform } from './rest/transform';
import { smsSink } from './sms/sink';
import { twilioSystem } from './sms/system';
import { solrSink } from './solr/sink';
import { solrSystem } from './solr/system';
import { songReplicasTransform } from './song/replicas';
import { songSource } from './song/source';
import { songSystem } from './song/system';
import { songDocumentsTransform } from './song/transform';
import { sqlSink } from './sql/sink';
import { sqlSource } from './sql/source';
import { sqlSystems } from './sql/systems';
import { templateTransform } from './template/transform';
import { urlSystem } from './url/system';
import { xmlEndpointSink } from './xml/sink';
import { xmlSource } from './xml/source';
import { xmlTransform } from './xml/transform';

export { FREETEXT_SYSTEM, FreetextIndex } from './elasticsearch/freetext';
export * from './microservice';
export { isAbsolute as isAbsoluteUrl } from './url/address';
export { Transport } from './url/transport';
export { convertAnalyses } from './song/convert';
export { type SongConnection, UNKNOWN_TO_SONG } from './song/system';
export type { KafkaConnection } from './kafka/connection';
export { Subscription, type TopicMessage } from './kafka/subscription';
export { plainJson } from './json/text';
export { spreadsheetLine } from './csv/line-writer';
export { referencePage } from './reference-page';

export const connectors: Connectors = {
  systems: [
    ...sqlSystems,
    elasticsearchSystem,
    kafkaSystem,
    ldapSystem,
    microserviceSystem,
    restSystem,
    smtpSystem,
    solrSystem,
    songSystem,
    twilioSystem,
    urlSystem,
  ],
  sources: [
    binarySource,
    csvSource,
    datasetSource,
    embeddedSource,
    emptySource,
    excelSource,
    httpEndpointSource,
    jsonSource,
    kafkaSource,
    ldapSource,
    mergeDatasetsSource,
    mergeSource,
    restSource,
    songSource,
    sqlSource,
    unionSource,
    xmlSource,
  ],
  transforms: [
    httpTransform,
    jsonSchemaTransform,
    restTransform,
    songDocumentsTransform,
    songReplicasTransform,
    templateTransform,
    xmlTransform,
  ],
  sinks: [
    csvEndpointSink,
    datasetSink,
    elasticsearchSink,
    excelEndpointSink,
    httpEndpointSink,
    jsonSink,
    kafkaSink,
    mailSink,
    nullSink,
    restSink,
    smsSink,
    solrSink,
    sqlSink,
    xmlEndpointSink,
  ],
};
