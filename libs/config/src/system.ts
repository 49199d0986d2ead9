import { type Entry } from '@tahini/policy';
import { type Connectors, type SystemDefinition, z } from '@tahini/sdk';
import { type Component, readComponent } from './component';
import type { ConfigDocument } from './config-document';
import { type Finding, isObstacle } from './findings';
import { readPermissions } from './permissions';
import { secretsNamedIn } from './secrets';
import { prose, Section } from './section';
import { blamingUnloadedPlugins } from './unloaded-plugins';
import type { Variables } from './variables';

export const labels = z.object({ name: z.string().optional(), description: prose.optional() });

export interface System extends z.output<typeof labels> {
  id: string;
  type: string;
  document: ConfigDocument;
  /** JSON text of the config, with its variables filled in. Secrets are only named. */
  effective: string;
  secretNames: readonly string[];
  permissions: readonly Entry[];
  findings: readonly Finding[];
  /** Undefined when a finding keeps it from being used. */
  component?: Component<SystemDefinition>;
}

export function readSystem(document: ConfigDocument, variables: Variables, connectors: Connectors): System {
  const section = Section.of(document, variables);
  const component = readComponent(section, 'system', connectors.systems, {
    otherKeys: ['_id', 'permissions'],
  });
  const named = section.read(labels);
  const permissions = readPermissions(section, 'system');
  const findings = blamingUnloadedPlugins(section, connectors);
  return {
    ...named,
    id: document.id,
    type: String(section.at('type').plain),
    document,
    effective: JSON.stringify(section.plain),
    secretNames: secretsNamedIn(section.plain),
    permissions,
    findings,
    component: findings.some(isObstacle) ? undefined : component,
  };
}
