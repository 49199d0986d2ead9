import { join } from 'node:path';
import { withHub } from '../hub.mjs';
import { seconds } from '../measure.mjs';
import { tahini } from '../tahini.mjs';

const local = (hub, ...args) => tahini([...args, '--data-dir', hub.dataDir]);
const remote = (hub, ...args) => local(hub, ...args, '--node', hub.url);
const beside = (hub, name) => join(hub.project, '..', name);

export const reads = {
  check: (hub) => tahini(['check', hub.project]),
  status: (hub) => remote(hub, 'status', hub.project),
  export: (hub) => local(hub, 'export', 'orders'),
  doctor: (hub) => local(hub, 'doctor'),
  token: (hub) => local(hub, 'token'),
  audit: (hub) => local(hub, 'audit'),
  'logs of the last hour': (hub) => remote(hub, 'logs', '--since', '1h'),
};

/** Leaves out the start and the end of the empty hub. */
const withOther = (work) => async (hub) => {
  const dataDir = beside(hub, 'other');
  const timed = (other) => seconds(() => work(hub, { ...other, dataDir }));
  return (await withHub(undefined, dataDir, timed)).result;
};

export const changes = {
  'download into a new folder': (hub) => remote(hub, 'download', beside(hub, 'download')),
  'status of a fresh checkout that differs throughout': (hub) => remote(hub, 'status', hub.project),
  upload: (hub) => remote(hub, 'upload', hub.project, '--force'),
  backup: (hub) => local(hub, 'backup', beside(hub, 'backup')),
};

export const long = {
  'restore, after a backup': async (hub) => {
    await local(hub, 'backup', beside(hub, 'restored.backup'));
    return (await tahini(['restore', beside(hub, 'restored.backup'), '--data-dir', beside(hub, 'restored')]))
      .wall;
  },
  'migrate to an empty hub': withOther((hub, other) =>
    remote(other, 'migrate', '--from', hub.url, '--from-jwt', hub.token),
  ),
  'compare the hub with itself': (hub) => remote(hub, 'compare', '--with', hub.url, '--with-jwt', hub.token),
  'run, with nothing changed': (hub) =>
    local(hub, 'run', hub.project, ...hub.chainIds.flatMap((id) => ['--pipe', id])),
};
