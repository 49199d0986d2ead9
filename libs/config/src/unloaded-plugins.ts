import type { Connectors } from '@tahini/sdk';
import type { Finding } from './findings';
import type { Section } from './section';

const ABOUT_A_NAME = ['unknown-type', 'dtl-unknown-function'];

/** A config is not wrong for naming a plugin that has failed to load. An error would keep its whole project out. */
export function blamingUnloadedPlugins({ report }: Section, { unloadedPlugins = [] }: Connectors): Finding[] {
  return report.findings.map((finding) => {
    const { code, problem, at } = finding;
    const id = unloadedPlugins.find(
      (id) => problem.includes(`"${id}.`) || problem.includes(`"system:${id}"`),
    );
    if (id === undefined || !ABOUT_A_NAME.includes(code)) return finding;
    return {
      severity: 'unsupported',
      code: 'plugin-not-loaded',
      problem: `This needs the plugin "${id}", which is not loaded.`,
      remedy: 'See why with "tahini plugin list". If that finds no fault, restart the hub.',
      at,
    };
  });
}
