import { Button, Loader, Select } from '@mantine/core';
import { IconChevronLeft, IconChevronRight, IconEye, IconPencil, IconRefresh } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { May } from '../../api/rights';
import { IconButton } from '../../design/buttons';
import { countOf, RelativeTime } from '../../design/figures';
import { Quiet } from '../../design/links';
import { Notice } from '../../design/notice';
import { Empty } from '../../design/states';
import { prettyEntities, prettyJson } from '../datasets/entity-text';
import { Code } from '../editor/code';
import classes from './preview.module.css';
import type { Preview, Shown } from './use-preview';

export function Notes({ notes }: { notes?: readonly string[] | null }): ReactNode {
  if (!notes?.length) return null;
  return (
    <ul className={classes.notes} aria-label="How a run may differ">
      {notes.map((note) => (
        <li key={note}>{note}</li>
      ))}
    </ul>
  );
}

function EntityPicker({
  shown: { names, name, readAt },
  onChoose,
}: {
  shown: Shown;
  onChoose: (name: string) => void;
}): ReactNode {
  const [search, setSearch] = useState('');
  if (!names?.length || !name) return null;
  const at = names.indexOf(name);
  const step = (by: number): void => onChoose(names.at((Math.max(at, 0) + by) % names.length)!);
  // Any entity of a dataset can be fetched by its id, also one that is not in the sample.
  const choices = new Set([...names, name, ...(search && !readAt ? [search] : [])]);
  return (
    <>
      <Select
        size="xs"
        className={classes.picker}
        aria-label="Sampled entity"
        searchable
        allowDeselect={false}
        data={[...choices]}
        value={name}
        onSearchChange={setSearch}
        onChange={(choice) => choice && onChoose(choice)}
      />
      <IconButton icon={IconChevronLeft} label="Previous entity" onClick={() => step(-1)} />
      <IconButton icon={IconChevronRight} label="Next entity" onClick={() => step(1)} />
      <Quiet>
        {at >= 0 && `${at + 1} of ${names.length}`}
        {readAt && (
          <>
            , read <RelativeTime of={readAt} />
          </>
        )}
      </Quiet>
    </>
  );
}

export const Waiting = (): ReactNode => (
  <Loader className={classes.waiting} size="sm" role="status" aria-label="Running the sample" />
);

const titles = {
  READY: 'No sample yet',
  INVALID: 'The config has a problem',
  UNREAD: 'No sample yet',
  EMPTY: 'No input to show',
  FAILED: 'The preview failed',
};

/** Why there is no sample, and the ways to get one. */
export function NoSample({
  preview,
  offersOwnInput,
}: {
  preview: Preview;
  offersOwnInput?: boolean;
}): ReactNode {
  const { latest, error, isReading, readAgain, setOwnInput } = preview;
  if (!latest && !error) return <Waiting />;
  const state = latest?.state ?? 'FAILED';
  const actions = (
    <>
      {state !== 'EMPTY' && (
        <May to="write_config">
          <Button size="xs" loading={isReading} onClick={readAgain}>
            Read a sample
          </Button>
        </May>
      )}
      {offersOwnInput && (
        <Button size="xs" variant="default" onClick={() => setOwnInput('{"_id": "example"}')}>
          Write an input
        </Button>
      )}
    </>
  );
  return (
    <Empty icon={IconEye} title={titles[state]} action={state !== 'INVALID' && actions}>
      {error ?? latest?.message}
    </Empty>
  );
}

function describeOutput({ output, failure }: Shown): string {
  if (failure && !output?.length) return 'none';
  if (!output?.length) return 'discarded';
  if (output.length > 1) return countOf(output.length, 'entity', 'entities');
  return (JSON.parse(output[0]!) as { _filtered?: unknown })._filtered === true ? 'filtered out' : '';
}

export function PreviewPanel({ preview }: { preview: Preview }): ReactNode {
  const { latest, lastReady, ownInput, setOwnInput } = preview;
  const isOwn = ownInput !== undefined;
  // A config is half written most of the time, and the input should not vanish for that.
  const isStale = latest?.state === 'INVALID' || (latest?.state === 'FAILED' && (isOwn || !!latest.names));
  const shown = isStale || isOwn || latest?.state === 'READY' ? lastReady : undefined;
  if (!shown) return <NoSample preview={preview} offersOwnInput />;
  const trouble =
    preview.error ??
    (latest?.state === 'FAILED' ? latest.message : isStale ? undefined : shown.failure?.message);

  return (
    <>
      <div className={classes.bar}>
        {isOwn ? (
          <Quiet>An input of your own</Quiet>
        ) : (
          <EntityPicker shown={shown} onChoose={preview.choose} />
        )}
        <span className={classes.end}>
          {isOwn ? (
            <Button size="compact-xs" variant="default" onClick={() => setOwnInput(undefined)}>
              Use the sample
            </Button>
          ) : (
            <>
              <IconButton
                icon={IconPencil}
                label="Edit the input"
                onClick={() => setOwnInput(prettyJson(shown.input ?? '{}'))}
              />
              {preview.isReading ? (
                <Loader size={16} m={6} />
              ) : (
                <May to="write_config">
                  <IconButton icon={IconRefresh} label="Read the sample again" onClick={preview.readAgain} />
                </May>
              )}
            </>
          )}
        </span>
      </div>
      <div className={classes.sides}>
        <div className={classes.side}>
          <h2>Input</h2>
          <Code
            key={String(isOwn)}
            label="Input"
            text={ownInput ?? prettyJson(shown.input ?? '')}
            onChange={isOwn ? setOwnInput : undefined}
          />
        </div>
        <div className={classes.side}>
          <h2>
            Output <Quiet>{isStale ? 'of the last config that ran' : describeOutput(shown)}</Quiet>
          </h2>
          {trouble && (
            <div className={classes.trouble}>
              <Notice tone="bad">{trouble}</Notice>
            </div>
          )}
          <Code label="Output" text={prettyEntities(shown.output ?? [])} />
        </div>
      </div>
      <Notes notes={shown.notes} />
    </>
  );
}
