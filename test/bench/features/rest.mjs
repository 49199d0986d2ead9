import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';

const ORDERS = '/api/datasets/orders';
const ask = async (hub, ...request) => finished((await hub.send(...request)).resume());

const paths = {
  'download the configs': '/api/config',
  'config history': '/api/config-history/entity?entity_id=orders',
  'all pipes': '/api/pipes',
  'a pipe': '/api/pipes/orders',
  "a pipe's log": '/api/pipes/orders/log',
  '100 of what a join would give': '/api/pipes/joined/entities?limit=100',
  "a pipe's entity type": '/api/pipes/joined/entity-types/sink',
  'all systems': '/api/systems',
  'all datasets': '/api/datasets',
  'all entities, with history': `${ORDERS}/entities`,
  '100 entities since an offset': `${ORDERS}/entities?since=500&limit=100&history=false`,
  'a rare subset of the entities': `${ORDERS}/entities?subset=${encodeURIComponent('["eq","_S.customer_id","customer-0000007"]')}`,
  'an entity': `${ORDERS}/entities/order-00000007`,
  'columns for a dataset': `${ORDERS}/generate-schema-definition`,
  'publish the customers as JSON': '/api/publishers/http/entities',
  'publish 100 of them': '/api/publishers/http/entities?since=5&limit=100',
  'publish them as CSV': '/api/publishers/csv/csv',
  'publish them as Excel': '/api/publishers/excel/excel',
  "a pipe's part of the log": '/api/log?pipe=orders',
  metrics: '/metrics',
  health: '/api/health',
  OpenAPI: '/api/openapi.json',
};

export const reads = {
  ...Object.fromEntries(Object.entries(paths).map(([name, path]) => [name, (hub) => ask(hub, path)])),
  'download the configs as a zip': (hub) => ask(hub, '/api/config', undefined, { accept: 'application/zip' }),
  'all entities at a time': (hub) => ask(hub, `${ORDERS}/entities?at=${hub.filledAt}`),
};

const post = (path) => (hub) => ask(hub, path, createReadStream(join(hub.project, 'customers.jsonl')));
const upload = (change) => async (hub) =>
  ask(hub, '/api/config', JSON.stringify((await hub.json('/api/config')).map(change)), { method: 'PUT' });

export const changes = {
  'push the customers to a receiver': post('/api/receivers/inbox/entities'),
  'post them to a dataset': post('/api/datasets/inbox/entities?force=true'),
  'download and upload, each config changed': upload((config) => ({ ...config, description: 'Changed' })),
};
