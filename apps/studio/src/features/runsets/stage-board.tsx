import { TextInput } from '@mantine/core';
import { IconAdjustments, IconSearch } from '@tabler/icons-react';
import { type DragEvent, type ReactNode, useRef, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { IconButton } from '../../design/buttons';
import { countOf } from '../../design/figures';
import { matches } from '../../design/filters';
import { IdLink } from '../../design/links';
import { Columns, Panel } from '../../design/page';
import { type Mirroring, MirrorStatus } from '../nodes/mirroring';
import { NodeDialog } from '../nodes/node-dialog';
import { copyOfStep, newStep, nodeIn } from '../nodes/node-steps';
import { NodeIcon, type NodeType, useNodeTypes } from '../nodes/node-types';
import classes from './stage-board.module.css';
import { type Place, type Stage, stageIds, stages, stepsIn, withStepMoved } from './stages';
import { type Face, type Moving, StepCard } from './step-card';

const PipesQuery = graphql(`
  query RunsetPipes {
    pipes {
      id
      role
      sourceType
      sinkType
      sourceDatasetIds
      sinkDatasetId
    }
    systems {
      id
      type
    }
    datasets {
      id
    }
  }
`);
type Pipe = ResultOf<typeof PipesQuery>['pipes'][number];

const mostOffered = 100;

const routeOf = ({ sourceType, sourceDatasetIds, sinkType, sinkDatasetId }: Pipe): string =>
  `${sourceDatasetIds.join(', ') || (sourceType ?? '?')} → ${sinkDatasetId ?? sinkType ?? '?'}`;

/** How many of the list's cards are above the pointer. */
const indexAt = ({ currentTarget, clientY }: DragEvent): number =>
  [...currentTarget.querySelectorAll('[draggable=true]')]
    .map((card) => card.getBoundingClientRect())
    .filter(({ top, height }) => top + height / 2 < clientY).length;

/** The pipes that are not in the runset, the nodes that plugins offer, and its three stages. */
export function StageBoard({
  config,
  mirroring,
  isReadOnly,
  onEdit,
}: {
  config: string;
  mirroring: Mirroring;
  isReadOnly: boolean;
  onEdit: (config: string) => void;
}): ReactNode {
  const { pipes = [], systems = [], datasets = [] } = useLiveQuery(PipesQuery, {}).data ?? {};
  const nodeTypes = useNodeTypes();
  const [edited, setEdited] = useState<Place>();
  const [search, setSearch] = useState('');
  const [target, setTarget] = useState<Place>();
  const [lastMoved, setLastMoved] = useState<string>();
  const dragged = useRef<Moving>(undefined);

  const byStep = new Map(pipes.map((pipe) => [JSON.stringify(pipe.id), pipe]));
  const used = new Set(stageIds.flatMap((stage) => stepsIn(config, stage)));
  const offered = [...byStep].filter(
    ([step, { id, role }]) => role === 'PUMP' && !used.has(step) && matches(search, id),
  );
  const counts = Object.fromEntries(
    stageIds.map((stage) => [stage, stepsIn(config, stage).length]),
  ) as Record<Stage, number>;

  function onDrag(moving?: Moving): void {
    dragged.current = moving;
    setTarget(undefined);
  }
  function onMove({ step, from }: Moving, to?: Place): void {
    setLastMoved(step);
    onEdit(withStepMoved(config, step, from, to));
    if (!from && nodeIn(step)) setEdited(to);
  }
  function onDragOver(event: DragEvent, stage?: Stage): void {
    if (!dragged.current) return;
    event.preventDefault();
    const index = indexAt(event);
    if (target?.stage !== stage || target?.index !== index) setTarget(stage && { stage, index });
  }
  function onDrop(event: DragEvent, stage?: Stage): void {
    event.preventDefault();
    if (dragged.current) onMove(dragged.current, stage && { stage, index: indexAt(event) });
    onDrag();
  }
  const typeOf = (step = ''): NodeType | undefined =>
    nodeTypes.find(({ type }) => type === nodeIn(step)?.type);

  function faceOf(step: string, from?: Place): Face {
    const [pipe, node, nodeType] = [byStep.get(step), nodeIn(step), typeOf(step)];
    if (pipe)
      return { name: pipe.id, title: <IdLink kind="pipe" id={pipe.id} isMain />, below: routeOf(pipe) };
    if (!node) return { name: step, title: step };
    const icon = <NodeIcon of={nodeType} />;
    if (!from)
      return {
        name: nodeType!.title,
        icon,
        title: <strong>{nodeType!.title}</strong>,
        below: nodeType!.description ?? node.type,
      };
    const name = node.name ?? node.id;
    const page = mirroring.pages.find(({ nodeId }) => nodeId === node.id);
    const open = page && (() => void window.open(page.url, '_blank', 'noopener,noreferrer'));
    const edit = nodeType && !isReadOnly ? () => setEdited(from) : undefined;
    const hasTask = mirroring.mirrors.some(({ nodeId }) => nodeId === node.id);
    const copy = (): void =>
      onMove({ step: copyOfStep(config, step, hasTask) }, { ...from, index: from.index + 1 });
    return {
      ...{ name, icon },
      title: <strong>{name}</strong>,
      button: edit && <IconButton icon={IconAdjustments} label={`Options of ${name}`} onClick={edit} />,
      below: [nodeType?.title ?? node.type, node.system].filter(Boolean).join(' · '),
      status: <MirrorStatus of={mirroring} nodeId={node.id} />,
      actions: { [`Open in ${page?.title}`]: open, Duplicate: !isReadOnly && nodeType?.canCopy && copy },
      onOpen: open ?? edit,
    };
  }
  const offeredNodes = nodeTypes
    .filter(({ type, title }) => matches(search, type, title))
    .map((nodeType) => {
      const fitting = systems.filter(({ type }) => nodeType.systemTypes.includes(type ?? ''));
      return newStep(config, nodeType, fitting.length === 1 ? fitting[0]!.id : undefined);
    });
  const editedStep = edited && stepsIn(config, edited.stage)[edited.index];
  const editedType = typeOf(editedStep);
  const datasetIds = [
    ...new Set([
      ...datasets.map(({ id }) => id),
      ...pipes.flatMap(({ sinkDatasetId }) => sinkDatasetId ?? []),
    ]),
  ];

  const card = (step: string, from?: Place): ReactNode => (
    <StepCard
      key={`${from?.index} ${step}`}
      {...{ step, from, counts, isReadOnly, onDrag, onMove }}
      face={faceOf(step, from)}
      hasFocus={step === lastMoved}
      isDropPlace={from && target?.stage === from.stage && target.index === from.index}
    />
  );

  const searchField = (
    <TextInput
      type="search"
      size="xs"
      flex={1}
      aria-label="Find a pipe or a node"
      placeholder="Find a pipe or a node"
      leftSection={<IconSearch size={14} />}
      value={search}
      onChange={({ currentTarget }) => {
        setLastMoved(undefined);
        setSearch(currentTarget.value);
      }}
    />
  );
  return (
    <Columns widths={`repeat(${isReadOnly ? 3 : 4}, minmax(0, 1fr))`}>
      {!isReadOnly && (
        <Panel toolbar={searchField}>
          <ul
            className={classes.list}
            data-is-offer
            aria-label="Other pipes"
            onDragOver={onDragOver}
            onDrop={onDrop}
          >
            {offered.slice(0, mostOffered).map(([step]) => card(step))}
            {offered.length > mostOffered && (
              <li className={classes.hint}>
                Search to see {countOf(offered.length - mostOffered, 'more pipe')}.
              </li>
            )}
            {offered.length === 0 && (
              <li className={classes.hint}>
                {search ? 'No other pipe matches.' : 'There are no other pipes to add.'}
              </li>
            )}
          </ul>
          {offeredNodes.length > 0 && <div className={classes.divider}>Nodes of plugins</div>}
          {offeredNodes.length > 0 && (
            <ul
              className={classes.list}
              data-is-offer
              data-is-palette
              aria-label="Nodes of plugins"
              onDragOver={onDragOver}
              onDrop={onDrop}
            >
              {offeredNodes.map((step) => card(step))}
            </ul>
          )}
          {edited && editedType && (
            <NodeDialog
              {...{ config, onEdit }}
              nodeType={editedType}
              place={edited}
              step={editedStep!}
              names={{ systems, datasets: datasetIds }}
              onClose={() => setEdited(undefined)}
            />
          )}
        </Panel>
      )}
      {stageIds.map((stage) => (
        <Panel key={stage} title={stages[stage].title}>
          <ol
            className={classes.list}
            aria-label={`Steps of ${stage}`}
            data-is-target={target?.stage === stage || undefined}
            onDragOver={(event) => onDragOver(event, stage)}
            onDrop={(event) => onDrop(event, stage)}
          >
            {stepsIn(config, stage).map((step, index) => card(step, { stage, index }))}
            <li
              className={classes.hint}
              data-drop-place={(target?.stage === stage && target.index === counts[stage]) || undefined}
            >
              {stages[stage].purpose} {!isReadOnly && 'Drag steps here.'}
            </li>
          </ol>
        </Panel>
      ))}
    </Columns>
  );
}
