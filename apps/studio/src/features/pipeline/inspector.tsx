import { Button, Group } from '@mantine/core';
import { IconArrowDown, IconArrowUp, IconBraces, IconTrash } from '@tabler/icons-react';
import type { JSONPath } from 'jsonc-parser';
import type { ReactNode } from 'react';
import { IconButton } from '../../design/buttons';
import { TextLink } from '../../design/links';
import { Panel } from '../../design/page';
import { routes } from '../../routes';
import { Findings } from '../editor/findings';
import { type Schema, schemasAt } from '../editor/language/grammar';
import type { Knowledge } from '../editor/language/knowledge';
import { Picker } from '../editor/templates/picker';
import { descend, stringOf } from '../editor/json-edits';
import { Help, SchemaForm } from '../schema-form/schema-form';
import { variantsOf } from '../schema-form/values';
import type { Actions } from './actions';
import { ROLES } from './cards';
import { type ChainPipe, feeds, type Place, placeKey } from './chain';
import classes from './pipeline.module.css';
import { SamplePanel } from './sample-panel';
import type { Chain } from './use-chain';
import { findingsAt, type Trials } from './use-trials';

interface InspectorProps {
  chain: Chain;
  pipe: ChainPipe;
  place: Place;
  knowledge: Knowledge;
  mappings: string[];
  trials: Trials;
  actions: Actions;
  showJson: (offset: number) => void;
}

const USUAL = ['dtl', 'mapping'];
const PIPE_PARTS = ['_id', 'type', 'source', 'transform', 'sink'];

function TransformChoice({ knowledge, place, actions }: InspectorProps): ReactNode {
  const all = variantsOf(schemasAt(knowledge.schema, 'transform', undefined, [])).filter(
    (each) => each.const !== 'chained',
  );
  const rank = (each: Schema): number => (USUAL.includes(each.const as string) ? 0 : 1);
  return (
    <div className={classes.choices}>
      {all
        .sort((a, b) => rank(a) - rank(b))
        .map(({ const: type, description }) => (
          <button
            type="button"
            key={type as string}

            onClick={() => actions.add(place, type as string)}
          >
            <strong>{type as string}</strong>
            <span>{description?.replaceAll('`', '')}</span>
          </button>
        ))}
    </div>
  );
}

/** For the keyboard, what dragging does between pipes. */
function Links({ chain: { pipes }, pipe, place, actions }: InspectorProps): ReactNode {
  const { role, node } = pipe.parts[place.index]!;
  const others = pipes.filter((other) => other !== pipe && other.parts.length > 0);
  const mapping = stringOf(descend(node, 'mapping'));
  const { label, among, onChoose } = {
    source: {
      label: 'Connect from a pipe',
      among: others.filter((other) => other.writes && !feeds(other, pipe)),
      onChoose: (id: string) => actions.connect(id, pipe.id),
    },
    sink: {
      label: 'Connect to a pipe',
      among: others.filter((other) => pipe.writes && !feeds(pipe, other)),
      onChoose: (id: string) => actions.connect(pipe.id, id),
    },
    transform: {
      label: 'Move to another pipe',
      among: others,
      onChoose: (pipeId: string) => actions.move(place, { pipeId, kind: 'edge', index: 0 }),
    },
  }[role];
  return (
    <>
      {mapping && <TextLink href={routes.mapping(mapping)}>Open the mapping</TextLink>}
      {among.length > 0 && !pipe.isReadOnly && (
        <Group className={classes.links}>
          <Picker label={label} choices={among.map(({ id }) => id)} value={null} onChoose={onChoose} />
        </Group>
      )}
    </>
  );
}

function Options(props: InspectorProps): ReactNode {
  const { chain, pipe, place, knowledge, mappings, trials, showJson } = props;
  const part = place.kind === 'part' ? pipe.parts[place.index] : undefined;
  const findings = findingsAt(trials.of.get(pipe.id), part?.path ?? []);

  function namesFor(path: JSONPath, schemas: Schema[]): string[] {
    const key = path.findLast((step) => typeof step === 'string');
    const types = schemas.find(({ systemTypes }) => systemTypes)?.systemTypes;
    if (key === 'system')
      return knowledge.systems.filter(({ type }) => !types || types.includes(type ?? '')).map(({ id }) => id);
    if (key === 'dataset' || key === 'datasets')
      return [...chain.pipes.flatMap(({ writes }) => writes ?? []), ...knowledge.datasets];
    return key === 'mapping' ? mappings : [];
  }

  return (
    <>
      <div className={classes.form}>
        {pipe.parts.length === 0 ? (
          <Help>The form is back when the text is a JSON object.</Help>
        ) : (
          <SchemaForm
            schema={knowledge.schema}
            kind="pipe"
            isReadOnly={pipe.isReadOnly}
            text={pipe.text}
            path={part?.path ?? []}
            without={part ? undefined : PIPE_PARTS}
            namesFor={namesFor}
            references={[
              ...knowledge.variables.map(({ name }) => `$ENV(${name})`),
              ...knowledge.secrets.map((name) => `$SECRET(${name})`),
            ]}
            faults={findings.filter(({ severity }) => severity !== 'WARNING').map(({ at }) => at)}
            onChange={(text, field) => chain.edit([[pipe.id, text]], field && `${pipe.id}\n${field}`)}
          />
        )}
        {part?.role === 'sink' && !part.node && (
          <Help>With no sink written, the pipe fills a dataset of its own name.</Help>
        )}
        {part && <Links {...props} />}
      </div>
      <Findings findings={findings} onChoose={showJson} />
    </>
  );
}

function Tools({ chain, pipe, place, actions, showJson }: InspectorProps): ReactNode {
  const part = place.kind === 'part' ? pipe.parts[place.index] : undefined;
  const [up, down] = [actions.shift(place, -1), actions.shift(place, 1)];
  return (
    <Group gap={0} wrap="nowrap">
      {up && <IconButton icon={IconArrowUp} label="Move up" onClick={up} />}
      {down && <IconButton icon={IconArrowDown} label="Move down" onClick={down} />}
      {part?.role === 'transform' && !pipe.isReadOnly && (
        <IconButton icon={IconTrash} label="Remove the transform" onClick={() => actions.remove(place)} />
      )}
      {!part && !pipe.saved && (
        <IconButton
          icon={IconTrash}
          label="Remove the pipe"
          onClick={() => chain.edit([[pipe.id, undefined]])}
        />
      )}
      <IconButton
        icon={IconBraces}
        label="Show in the JSON"
        onClick={() => showJson(part?.node?.offset ?? 0)}
      />
    </Group>
  );
}

/** The panel beside the graph, for what is selected in it. */
export function Inspector(props: InspectorProps): ReactNode {
  const { chain, pipe, place, trials, actions } = props;
  const { kind, index } = place;
  const role = pipe.parts[index]?.role ?? 'source';
  const part = role === 'transform' ? `${ROLES[role]} ${index}` : ROLES[role];
  const after = `after ${role === 'transform' ? '' : 'the '}${part.toLowerCase()}`;
  const title = {
    pipe: `Pipe ${pipe.id}`,
    part: `${part} of ${pipe.id}`,
    edge: `Sample ${after}`,
    gap: `Add a transform ${after}`,
  }[kind];
  const cancel = kind === 'gap' && (
    <Button
      size="compact-xs"
      variant="default"
      onClick={() => actions.select({ ...place, kind: 'edge' }, 'graph')}
    >
      Cancel
    </Button>
  );
  return (
    <Panel fills title={title} toolbar={kind === 'pipe' || kind === 'part' ? <Tools {...props} /> : cancel}>
      <div className={classes.inspected} key={placeKey(place)} data-inspected>
        {kind === 'gap' ? (
          <TransformChoice {...props} />
        ) : kind === 'edge' ? (
          <SamplePanel pipes={chain.pipes} pipe={pipe} index={index} trials={trials} />
        ) : (
          <Options {...props} />
        )}
      </div>
    </Panel>
  );
}
