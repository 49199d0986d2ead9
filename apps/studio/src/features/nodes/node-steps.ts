import { type Options, outline } from '../editor/config-text';
import { freeId } from '../editor/free-id';
import type { Schema } from '../editor/language/grammar';
import { stageIds, stepsIn } from '../runsets/stages';
import { removeValue, setValue } from '../editor/json-edits';
import type { NodeType } from './node-types';

export interface NodeOutline {
  id: string;
  type: string;
  name?: string;
  system?: string;
}

const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** Undefined for a step that is a pipe. */
export function nodeIn(step: string): NodeOutline | undefined {
  const { type, id = type, name, system }: Options = outline(step) ?? {};
  return typeof type === 'string'
    ? { id: String(id), type, name: textOf(name), system: textOf(system) }
    : undefined;
}

const stepIdsIn = (config: string): unknown[] =>
  stageIds
    .flatMap((stage) => stepsIn(config, stage))
    .map((step) => nodeIn(step)?.id ?? (JSON.parse(step) as unknown));

export const newStep = (config: string, { type }: NodeType, system?: string): string =>
  JSON.stringify({ type, id: freeId(type.split('.')[0]!, stepIdsIn(config)), system, config: {} });

/** Two tables cannot be one dataset, so the copy keeps none. */
export function copyOfStep(config: string, step: string, hasTask: boolean): string {
  const { id } = nodeIn(step)!;
  const copy = setValue(
    removeValue(step, ['datasets']),
    ['id'],
    JSON.stringify(freeId(id.replace(/-\d+$/, ''), stepIdsIn(config))),
  );
  return hasTask ? setValue(copy, ['copy_of'], JSON.stringify(id)) : copy;
}

/** The form's schema: the options that every node has, around those of its type. */
export function stepSchema({ type, configSchema, systemTypes, isLong }: NodeType): Schema {
  const { $defs, ...config } = JSON.parse(configSchema) as Schema;
  const hasSystem = systemTypes.length > 0;
  const step: Schema = {
    required: hasSystem ? ['system'] : [],
    properties: {
      id: {
        type: 'string',
        default: type,
        description: 'Unique in the runset. With another id it is another step.',
      },
      ...(hasSystem && {
        system: { type: 'string', systemTypes, description: `A \`${systemTypes.join('` or `')}\`.` },
      }),
      config,
      name: { type: 'string', description: 'Shown in place of its id.' },
      time_limit: {
        type: 'number',
        default: isLong ? 86_400 : 600,
        description: 'The seconds that it may take.',
      },
      datasets: {
        type: 'object',
        additionalProperties: { type: 'string' },
        description: 'By the name of a table that it writes, the dataset to keep that as.',
      },
      ...(hasSystem && {
        read_only: { type: 'boolean', description: 'Locks its task against edits in the other system.' },
      }),
    },
  };
  return { $defs: { ...$defs, step } };
}
