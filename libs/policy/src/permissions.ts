import { ROLE } from './roles';

/** The permissions of each kind of resource, each with the words that follow "may". */
export const PERMISSIONS = {
  hub: {
    read_config: 'see configs, variables and status',
    write_config: 'create, change and delete configs and variables',
    run_pump_operation: 'start, stop and reset pumps, and test connections',
    read_data: 'read entities and log lines',
    write_data: 'write and delete entities',
    endpoint_read_data: 'read from publishers',
    read_proxy: 'send GET and HEAD through the proxies of systems',
    write_proxy: 'send other methods through the proxies of systems',
    manage_secrets: 'set secrets, and change the configs that use them',
    write_permissions: 'change the permissions of pipes, systems and datasets',
    read_audit_log: 'read the audit log',
  },
  pipe: {
    read_config: 'see it',
    write_config: 'change or delete it',
    run_pump_operation: 'start, stop or reset it',
    read_data: 'read its entities and log lines',
    write_data: 'send to its receiver',
    endpoint_read_data: 'read from its publisher',
    write_permissions: 'change its permissions',
  },
  system: {
    read_config: 'see it',
    write_config: 'change or delete it',
    run_pump_operation: 'test its connection',
    read_data: 'read from it',
    write_data: 'write to it',
    read_proxy: 'send GET and HEAD through its proxy',
    write_proxy: 'send other methods through its proxy',
    manage_secrets: 'set its secrets, or change where they go',
    write_permissions: 'change its permissions',
  },
  dataset: {
    read_config: 'see it',
    read_data: 'read its entities',
    write_data: 'write to it or delete it',
    write_permissions: 'change its permissions',
  },
} as const;

export type ResourceKind = keyof typeof PERMISSIONS;
export type Permission = keyof typeof PERMISSIONS.hub;

export interface Resource {
  kind: ResourceKind;
  id: string;
}

export const HUB: Resource = { kind: 'hub', id: '' };
export const onPipe = (id: string): Resource => ({ kind: 'pipe', id });
export const onSystem = (id: string): Resource => ({ kind: 'system', id });
export const onDataset = (id: string): Resource => ({ kind: 'dataset', id });

/** As a log entry names what it quotes. */
export const quoteOf = ({ kind, id }: Resource): string => `${kind}/${id}`;

export function quotedResource(quote: string): Resource {
  const [kind, id] = quote.split('/') as [Resource['kind'], string];
  return { kind, id };
}

export const describeResource = ({ kind, id }: Resource): string =>
  kind === 'hub' ? 'the hub' : `the ${kind} "${id}"`;

export const permissionsOf = (kind: ResourceKind): Permission[] =>
  Object.keys(PERMISSIONS[kind]) as Permission[];

/** All that a list can open to someone without a role: the endpoints and the proxies. */
export const PUBLIC_PERMISSIONS: Record<ResourceKind, Permission[]> = {
  hub: ['write_data', 'endpoint_read_data', 'read_proxy', 'write_proxy'],
  pipe: ['write_data', 'endpoint_read_data'],
  system: ['read_proxy', 'write_proxy'],
  dataset: [],
};

/** In a list, it stands for every permission. */
export const ALL = 'all';

/** One line of Sesam's `permissions`. Of those that name a caller's role and the permission, the first decides. */
export type Entry = readonly [
  effect: 'allow' | 'deny',
  roles: readonly string[],
  permissions: readonly string[],
];

const VIEWING: Permission[] = ['read_config', 'read_data'];
const OPERATING: Permission[] = [...VIEWING, 'run_pump_operation'];
const DEVELOPING: Permission[] = [
  ...OPERATING,
  'write_config',
  'write_data',
  'read_proxy',
  'write_proxy',
  'write_permissions',
];

/** These follow the hub's own list. An administrator is subject to no list. */
export const BUILT_IN_ENTRIES: readonly Entry[] = [
  ['allow', [ROLE.developer], DEVELOPING],
  ['allow', [ROLE.operator], OPERATING],
  ['allow', [ROLE.viewer], VIEWING],
];
