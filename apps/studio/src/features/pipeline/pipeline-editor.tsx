import { Button, Group, SegmentedControl, Select, Splitter, Tooltip } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { IconArrowBackUp, IconArrowForwardUp, IconPlus } from '@tabler/icons-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { graphql } from '../../api/graphql';
import { useRights } from '../../api/rights';
import { useLiveQuery } from '../../api/use-live-query';
import { IconButton } from '../../design/buttons';
import { countOf } from '../../design/figures';
import { Quiet } from '../../design/links';
import { Notice } from '../../design/notice';
import { Panel } from '../../design/page';
import { Loaded } from '../../design/states';
import { Verdict } from '../editor/check';
import { ConfigCode } from '../editor/config-code';
import { Conflict } from '../editor/conflict';
import { useChainDrafts } from '../editor/drafts';
import type { Knowledge } from '../editor/language/knowledge';
import { useKnowledge } from '../editor/language/use-knowledge';
import { useModifier } from '../editor/preferences-panel';
import workbench from '../editor/workbench.module.css';
import { actionsOn, type Select as SelectPlace } from './actions';
import { AddPipe } from './add-pipe';
import { Canvas } from './canvas';
import type { ChainPipe, Place, SavedPipe } from './chain';
import { Inspector } from './inspector';
import classes from './pipeline.module.css';
import { type Chain, SavedPipeFields, useChain } from './use-chain';
import { useTrials } from './use-trials';

const ChainQuery = graphql(
  `
    query Chain($id: ID!, $also: [ID!]!) {
      pipeChain(id: $id, also: $also) {
        ...SavedPipe
      }
    }
  `,
  [SavedPipeFields],
);
const MappingIdsQuery = graphql(`
  query MappingIds {
    mappings {
      id
    }
  }
`);

function Obstacles({ chain: { refusal, conflicts, rebase, edit } }: { chain: Chain }): ReactNode {
  return (
    <>
      {refusal && (
        <Notice tone="bad" title="Nothing was saved.">
          {refusal}
        </Notice>
      )}
      {conflicts.map(({ id, text, base = '', theirs }) =>
        theirs === undefined ? (
          <Notice
            key={id}
            tone="caution"
            title={`The pipe “${id}” was deleted while you edited it.`}
            action={
              <Group gap="xs">
                <Button size="xs" variant="default" onClick={() => edit([[id, undefined]])}>
                  Leave it out
                </Button>
                <Button size="xs" onClick={() => rebase(id, text)}>
                  Keep it as new
                </Button>
              </Group>
            }
          />
        ) : (
          <Conflict
            key={id}
            name={`The pipe “${id}”`}
            draft={{ text, base }}
            theirs={theirs}
            onResolve={(resolved) => rebase(id, resolved)}
          />
        ),
      )}
    </>
  );
}

/** An undo, or typing in the JSON, can take away what was selected. */
function existing(pipes: ChainPipe[], wanted: Place): { pipe: ChainPipe; place: Place } {
  const pipe = pipes.find(({ id }) => id === wanted.pipeId) ?? pipes[0]!;
  const last = pipe.parts.length - (wanted.kind === 'part' ? 1 : 2);
  const isThere = pipe.id === wanted.pipeId && last >= 0;
  return {
    pipe,
    place: isThere
      ? { ...wanted, index: Math.min(wanted.index, last) }
      : { pipeId: pipe.id, kind: 'pipe', index: 0 },
  };
}

interface EditorProps {
  id: string;
  saved: SavedPipe[];
  knowledge: Knowledge;
  /** Keeps these pipes in the graph, connected or not. */
  show: (ids: string[]) => void;
}

function Editor({ id, saved, knowledge, show }: EditorProps): ReactNode {
  const chain = useChain(id, saved, show);
  const { pipes, drafts, undo, redo, save } = chain;
  const trials = useTrials(pipes);
  const mappings = useLiveQuery(MappingIdsQuery, {}).data?.mappings.map((mapping) => mapping.id) ?? [];
  const mayAdd = useRights().mayOnHub('write_config');
  const modifier = useModifier();
  const [json, setJson] = useState<{ offset?: number }>();
  const [isAdding, setIsAdding] = useState(false);
  const [wanted, setWanted] = useState<Place>({ pipeId: id, kind: 'part', index: 0 });
  const [focus, setFocus] = useState<{ on?: 'graph' | 'panel'; round: number }>({ round: 0 });
  const { pipe, place } = existing(pipes, wanted);
  const select: SelectPlace = (next, on) => {
    setWanted(next);
    setFocus({ on, round: focus.round + 1 });
  };
  const actions = actionsOn(chain, select);

  const side = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (focus.on === 'panel')
      side.current
        ?.querySelector<HTMLElement>('[data-inspected] :is(input, textarea, button, [contenteditable])')
        ?.focus();
  }, [focus]);
  useHotkeys([['mod+S', () => save?.()]], [], true);
  // A code editor has an undo of its own, and a dialog's fields are no part of the chain.
  useHotkeys(
    isAdding
      ? []
      : [
          ['mod+Z', () => undo?.()],
          ['mod+shift+Z', () => redo?.()],
          ['mod+Y', () => redo?.()],
        ],
    [],
  );

  const trial = trials.of.get(pipe.id);
  const checked = pipes.map((each) => trials.of.get(each.id)?.findings);
  const toolbar = (
    <>
      <SegmentedControl
        size="xs"
        aria-label="View"
        data={['Graph', 'JSON']}
        value={json ? 'JSON' : 'Graph'}
        onChange={(view) => {
          setJson(view === 'JSON' ? {} : undefined);
          select(place);
        }}
      />
      {json ? (
        <Select
          size="xs"
          w={120}
          aria-label="Pipe"
          allowDeselect={false}
          data={pipes.map((each) => each.id)}
          value={pipe.id}
          onChange={(pipeId) => pipeId && select({ pipeId, kind: 'pipe', index: 0 })}
        />
      ) : (
        mayAdd && (
          <Button
            size="xs"
            variant="default"
            leftSection={<IconPlus size={14} />}
            onClick={() => setIsAdding(true)}
          >
            Add a pipe
          </Button>
        )
      )}
      <Group gap={0}>
        <IconButton icon={IconArrowBackUp} label="Undo" isDisabled={!undo} onClick={() => undo?.()} />
        <IconButton icon={IconArrowForwardUp} label="Redo" isDisabled={!redo} onClick={() => redo?.()} />
      </Group>
      <div className={classes.saving}>
        <Verdict isFresh findings={checked.every((each) => !!each) ? checked.flat() : undefined} />
        {drafts.length === 0 ? (
          <Quiet>{pipe.isReadOnly ? 'Read only' : 'Saved'}</Quiet>
        ) : (
          <Button
            size="xs"
            variant="default"
            onClick={() => chain.edit(drafts.map((draft) => [draft.id, undefined]))}
          >
            Revert
          </Button>
        )}
        <Tooltip label={`${modifier} S`}>
          <Button size="xs" disabled={!save && !chain.isSaving} loading={chain.isSaving} onClick={save}>
            {drafts.length > 1 ? `Save ${countOf(drafts.length, 'pipe')}` : 'Save'}
          </Button>
        </Tooltip>
      </div>
    </>
  );

  return (
    <>
      <Obstacles chain={chain} />
      <Splitter
        classNames={{ root: workbench.workbench, pane: workbench.pane, handle: workbench.handle }}
        lineSize={14}
        withHandle={false}
        getHandleProps={() => ({ 'aria-label': 'Width of the graph' })}
      >
        <Splitter.Pane defaultSize={68} min={35}>
          <Panel fills toolbar={toolbar}>
            {json ? (
              <ConfigCode
                key={pipe.id}
                text={pipe.text}
                goTo={json}
                hasPreview={false}
                onChange={pipe.isReadOnly ? undefined : (text) => chain.edit([[pipe.id, text]], pipe.id)}
                check={{ findings: trial?.findings, isFresh: trial?.text === pipe.text }}
                knowledge={knowledge}
              />
            ) : (
              <Canvas
                pipes={pipes}
                trials={trials.of}
                selected={place}
                focusRound={focus.on === 'graph' ? focus.round : undefined}
                actions={actions}
              />
            )}
          </Panel>
        </Splitter.Pane>
        <Splitter.Pane defaultSize={32} min={22}>
          <div
            ref={side}
            className={classes.side}
            // In the capture phase, a list of suggestions that Escape is about to close is still open.
            onKeyDownCapture={({ key, target }) => {
              if (
                key === 'Escape' &&
                !(target as Element).matches('[data-expanded], input[aria-expanded=true]')
              )
                select(place.kind === 'gap' ? { ...place, kind: 'edge' } : place, 'graph');
            }}
          >
            <Inspector
              chain={chain}
              pipe={pipe}
              place={place}
              knowledge={knowledge}
              mappings={mappings}
              trials={trials}
              actions={actions}
              showJson={(offset) => setJson({ offset })}
            />
          </div>
        </Splitter.Pane>
      </Splitter>
      {isAdding && (
        <AddPipe
          pipes={pipes}
          selected={pipe}
          onCreate={actions.create}
          onShow={(pipeId) => {
            show([pipeId]);
            select({ pipeId, kind: 'pipe', index: 0 }, 'graph');
          }}
          onClose={() => setIsAdding(false)}
        />
      )}
    </>
  );
}

/** A pipe, and the pipes that it is chained to, as a graph. */
export function PipelineEditor({ id }: { id: string }): ReactNode {
  const [shown, setShown] = useState<string[]>([]);
  const drafted = useChainDrafts()?.map((draft) => draft.id) ?? [];
  const answer = useLiveQuery(ChainQuery, { id, also: [...new Set([...shown, ...drafted])].sort() });
  // The graph stays while the hub is asked for one more pipe.
  const [saved, setSaved] = useState<SavedPipe[]>();
  if (answer.data && answer.data.pipeChain !== saved) setSaved(answer.data.pipeChain);
  const knowledge = useKnowledge('pipe');
  const isReady = knowledge && saved?.[0]?.id === id;
  return (
    <Loaded answer={isReady ? { data: saved } : { error: answer.error }}>
      {(pipes) => (
        <Editor id={id} saved={pipes} knowledge={knowledge!} show={(ids) => setShown([...shown, ...ids])} />
      )}
    </Loaded>
  );
}
