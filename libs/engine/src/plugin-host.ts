import { asProblem, Section } from '@tahini/config';
import type { Host } from '@tahini/plugins';
import { type JsonObject, secretsNamedIn, withSecrets } from '@tahini/sdk';
import { Mask } from './flow/mask';
import type { Hub } from './hub';

export const pluginHost = (hub: Hub): Host => ({
  async fill(given) {
    const { variables } = (await hub.catalog()).contents;
    const { plain, report } = Section.of({ text: JSON.stringify(given) }, variables);
    if (report.findings[0]) throw asProblem({ ...report.findings[0], at: {} });
    const [read, mask] = [await hub.vault.unlock(secretsNamedIn(plain)), new Mask()];
    const properties = withSecrets(plain as JsonObject, (name) => mask.add(read(name)));
    return { properties, hide: (text) => mask.apply(text) };
  },
  log: (id, message, kind) => void hub.log({ kind, path: `plugins/${id}`, message }).catch(() => undefined),
});
