import { Text } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import type { JSONPath } from 'jsonc-parser';
import { type ReactNode, useMemo, useState } from 'react';
import { useQuery } from 'urql';
import { graphql } from '../../api/graphql';
import { Dialog } from '../../design/dialog';
import { Notice } from '../../design/notice';
import type { Schema } from '../editor/language/grammar';
import { type Place, withStepMoved } from '../runsets/stages';
import { SchemaForm } from '../schema-form/schema-form';
import { stepSchema } from './node-steps';
import type { NodeType } from './node-types';
import classes from './nodes.module.css';

const CheckQuery = graphql(`
  query CheckNode($text: String!) {
    findings: checkConfig(text: $text) {
      path
      severity
      message
    }
  }
`);

const TYPING_MS = 250;
const WITHOUT = ['type', 'config', 'copy_of'];
const [TOP, CONFIG] = [[], ['config']];

export interface Names {
  systems: readonly { id: string; type: string | null }[];
  datasets: readonly string[];
}

interface NodeDialogProps {
  nodeType: NodeType;
  /** The runset's text, and the step's place in it. */
  config: string;
  place: Place;
  step: string;
  names: Names;
  onEdit: (config: string) => void;
  onClose: () => void;
}

export function NodeDialog({
  nodeType,
  config,
  place,
  step,
  names,
  onEdit,
  onClose,
}: NodeDialogProps): ReactNode {
  const [text, setText] = useState(step);
  const schema = useMemo(() => stepSchema(nodeType), [nodeType]);
  const edited = withStepMoved(config, text, place, place);
  const [checked] = useDebouncedValue(edited, TYPING_MS);
  const own = `${place.stage}[${place.index}]`;
  const findings = (useQuery({ query: CheckQuery, variables: { text: checked } })[0].data?.findings ?? [])
    .filter(({ path }) => path.startsWith(own))
    .map((each) => ({
      ...each,
      at: each.path
        .slice(own.length)
        .split(/[.[\]]+/)
        .filter(Boolean),
    }));

  function namesFor(_: JSONPath, schemas: Schema[]): string[] {
    const types = schemas.find(({ systemTypes }) => systemTypes)?.systemTypes;
    if (types) return names.systems.filter(({ type }) => types.includes(type ?? '')).map(({ id }) => id);
    return schemas.some(({ format }) => format === 'dataset') ? [...names.datasets] : [];
  }
  const form = {
    ...{ schema, text, namesFor },
    kind: 'step',
    faults: findings.filter(({ severity }) => severity !== 'WARNING').map(({ at }) => at),
    onChange: (changed: string) => setText(changed),
  };
  const apply = (): Promise<boolean> => Promise.resolve(text === step || (onEdit(edited), true));
  return (
    <Dialog isWide title={nodeType.title} confirm="Apply" onConfirm={apply} onClose={onClose}>
      {nodeType.description && (
        <Text size="sm" c="dimmed">
          {nodeType.description}
        </Text>
      )}
      <div className={classes.forms}>
        <SchemaForm {...form} path={CONFIG} />
        <SchemaForm {...form} path={TOP} without={WITHOUT} />
      </div>
      {findings.map(({ severity, message }, at) => (
        <Notice key={at} tone={severity === 'WARNING' ? 'caution' : 'bad'}>
          {message}
        </Notice>
      ))}
    </Dialog>
  );
}
