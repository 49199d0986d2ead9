import { useRights } from '../../api/rights';

/** Apart from their views, so that the palette can list them without loading the editor. */
const sections = {
  variables: 'Variables',
  secrets: 'Secrets',
  metadata: 'Metadata',
  history: 'Metadata history',
  queues: 'Queues',
  logs: 'Logs',
  network: 'Network',
  plugins: 'Plugins',
  licence: 'Licence',
  permissions: 'Permissions',
  appearance: 'Appearance',
};

export type Section = keyof typeof sections;

const isOfHub = (section: Section): boolean => !['queues', 'logs', 'appearance'].includes(section);

/** Those that the user may see, with their labels. */
export function useSections(): [Section, string][] {
  const { isAdministrator, mayOnHub } = useRights();
  return (Object.entries(sections) as [Section, string][]).filter(([section]) =>
    ['network', 'plugins'].includes(section) ? isAdministrator : !isOfHub(section) || mayOnHub('read_config'),
  );
}
