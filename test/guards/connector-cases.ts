import { connectors } from '@tahini/connectors';
import { embedded, pipe } from '@tahini/testing';

const SECRET = '$SECRET(planted)';
const database = ({ host, port }) => ({ host, port, database: 'shop', username: 'hub', password: SECRET });
const operations = {
  call: { method: 'POST', url: `call?key=${SECRET}`, headers: { 'x-own': "{{ secret('planted') }}" } },
};

/** Each type of system, with a secret for its login, aimed at a server of the test's own. */
const systems = {
  'system:elasticsearch': ({ url }) => ({
    hosts: [url],
    authentication: 'basic',
    username: 'hub',
    password: SECRET,
  }),
  'system:kafka': ({ host, port }) => ({
    bootstrap_servers: `${host}:${port}`,
    sasl_username: 'hub',
    sasl_password: SECRET,
    use_ssl: false,
  }),
  'system:ldap': ({ host, port }) => ({ host, port, username: 'cn=hub', password: SECRET }),
  'system:microservice': ({ url }) => ({
    address: url,
    authentication: 'basic',
    username: 'hub',
    password: SECRET,
  }),
  'system:mysql': database,
  'system:oracle': database,
  'system:oracle_tns': ({ host, port }) => ({
    tns_name: `(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=${host})(PORT=${port}))(CONNECT_DATA=(SERVICE_NAME=shop)))`,
    username: 'hub',
    password: SECRET,
  }),
  'system:postgresql': (at) => ({ ...database(at), sslmode: 'disable' }),
  'system:rest': ({ url }) => ({ url_pattern: `${url}/%s`, headers: { 'x-key': SECRET }, operations }),
  'system:smtp': ({ host, port }) => ({
    smtp_server: host,
    smtp_port: port,
    smtp_username: 'hub',
    smtp_password: SECRET,
  }),
  'system:solr': ({ url }) => ({ url: `${url}/solr/core`, username: 'hub', password: SECRET }),
  'system:song': ({ url }) => ({ url, headers: { 'x-key': SECRET }, retries: 0 }),
  'system:sqlserver': database,
  'system:twilio': ({ url }) => ({ url, account: 'AC1', token: SECRET }),
  'system:url': ({ url }) => ({
    url_pattern: `${url}/%s`,
    authentication: 'basic',
    username: 'hub',
    password: SECRET,
  }),
};

const fetching = { system: 'url', url: `file?key=${SECRET}` };
const message = { recipients: 'ada@example.org', body_template: 'Hello' };

/** Each source, transform and sink that can reach a system. */
const parts = {
  sources: {
    binary: fetching,
    csv: { ...fetching, primary_key: 'id' },
    excel: { ...fetching, primary_key: 'id' },
    json: fetching,
    kafka: { system: 'kafka', topic: 'orders' },
    ldap: { system: 'ldap', search_base: 'dc=example' },
    rest: { system: 'rest', operation: 'call', id_expression: '{{ id }}', trace: true },
    song: { system: 'song' },
    sql: { system: 'postgresql', table: 'orders' },
    xml: { ...fetching, path: 'a/b', primary_key: '@id' },
  },
  transforms: {
    http: fetching,
    json_schema: { system: 'url', schema_url: fetching.url },
    rest: { system: 'rest', operation: 'call', trace: true },
    template: {
      template: 'transform-collect-rest',
      properties: {
        rest_system: 'rest',
        primary_key: 'id',
        operation_lookup: 'call',
        share_dataset: 'shared',
      },
    },
  },
  sinks: {
    elasticsearch: { system: 'elasticsearch', default_index: 'orders' },
    json: fetching,
    kafka: { system: 'kafka', topic: 'orders', strategy: 'value' },
    mail: { system: 'smtp', mail_from: 'hub@example.org', subject_template: 'Hi', ...message },
    rest: { system: 'rest', operation: 'call', trace: true },
    sms: { system: 'twilio', from_number: '+4766554433', ...message, recipients: '+4741234567' },
    solr: { system: 'solr' },
    sql: { system: 'mysql', table: 'orders', primary_key: 'id' },
  },
};

/** These have no system and make no connection. */
const inward = {
  sources: ['dataset', 'embedded', 'empty', 'http_endpoint', 'merge', 'merge_datasets', 'union_datasets'],
  transforms: ['song_documents', 'song_replicas', 'xml'],
  sinks: ['csv_endpoint', 'dataset', 'excel_endpoint', 'http_endpoint', 'null', 'xml_endpoint'],
};

export const connectorsWithoutCase = () => [
  ...connectors.systems.filter(({ type }) => !systems[type]).map(({ type }) => type),
  ...Object.keys(parts).flatMap((kind) =>
    connectors[kind]
      .filter(({ type, systems }) => !parts[kind][type] && (systems || !inward[kind].includes(type)))
      .map(({ type }) => `${kind}: ${type}`),
  ),
];

/** `serverFor` gives the host and port for a system's id, which is its type's last word. */
export const systemCases = (serverFor) =>
  Object.entries(systems).map(([type, options]) => {
    const _id = type.replace('system:', '');
    const { host = '127.0.0.1', port } = serverFor(_id);
    return { _id, type, ...options({ host, port, url: `http://${host}:${port}` }) };
  });

const one = embedded({ _id: 'one', id: 1 });
const pump = { mode: 'manual', batch_retries: 0 };
const pipeWith = {
  sources: (source) => ({ source }),
  transforms: (transform) => ({ transform }),
  sinks: (sink) => ({ sink }),
};

export const pipeCases = Object.entries(parts).flatMap(([kind, cases]) =>
  Object.entries(cases).map(([type, options]) =>
    pipe(`${kind}-${type}`, one, { pump, ...pipeWith[kind]({ type, ...options }) }),
  ),
);
