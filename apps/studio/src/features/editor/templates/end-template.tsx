import { Button, Group } from '@mantine/core';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { useClient } from 'urql';
import { type Options, optionsOf, outline, withValue } from '../config-text';
import type { Connector, HubKnowledge } from '../language/use-knowledge';
import { Section } from '../sections';
import { type TemplateProps, Picker } from './picker';
import { ColumnsQuery, DatasetsPicker, OperationPicker, TablePicker } from './provider';

/** No system can have this id, since it has a slash. */
const NO_SYSTEM = 'None / this hub';

const ends = {
  source: { title: 'Source', kind: 'SOURCE', typeLabel: 'Source type', systemLabel: 'Source system' },
  sink: { title: 'Target', kind: 'SINK', typeLabel: 'Sink type', systemLabel: 'Target system' },
} as const;
type End = keyof typeof ends;

interface Choice {
  system?: string;
  type?: string;
  /** The options that name a table, an operation or datasets. */
  provided?: Options;
}

/** Those made for the system come before those that any system of several types will do for. */
function connectorsFor(
  { systems, connectors, schema }: HubKnowledge,
  end: End,
  systemId?: string,
): Connector[] {
  const systemType = systems.find(({ id }) => id === systemId)?.type;
  const branches = schema.$defs?.[end]?.oneOf ?? [];
  const needsSystem = (type: string): boolean =>
    branches.some(
      ({ properties, required }) => properties?.type?.const === type && required?.includes('system'),
    );
  const rank = ({ type }: Connector): number =>
    systemType === `system:${type}` ? 0 : type === 'json' ? 1 : 2;
  return connectors
    .filter(
      ({ kind, type, systemTypes }) =>
        kind === ends[end].kind && (systemType ? systemTypes.includes(systemType) : !needsSystem(type)),
    )
    .sort((a, b) => (systemType ? rank(a) - rank(b) : a.type.localeCompare(b.type)));
}

/** The source, or failing that the sink, that a new pipe for the system starts with. */
export function startingPart(knowledge: HubKnowledge, system: string): Options {
  const end = connectorsFor(knowledge, 'source', system).length > 0 ? 'source' : 'sink';
  const connector = connectorsFor(knowledge, end, system)[0];
  return connector ? { [end]: { ...outline(connector.example), system } } : {};
}

/** A merge names each dataset with an alias, and starts out joining them on their ids. */
function overDatasets(type: string | undefined, ids: string[]): Options {
  if (type !== 'merge') return { datasets: ids };
  return {
    datasets: ids.map((id, at) => `${id} d${at + 1}`),
    equality_sets: [ids.map((_, at) => `d${at + 1}._id`)],
  };
}

export function EndTemplate({
  end,
  knowledge,
  config,
  text,
  onChange,
}: TemplateProps & { end: End }): ReactNode {
  const client = useClient();
  const { title, typeLabel, systemLabel } = ends[end];
  const written = optionsOf(config[end]) ?? {};
  const [choice, choose] = useState<Choice>();
  const { system, type }: Choice = choice ?? written;
  const provided = choice?.provided;
  const fitting = (id?: string): Connector[] => connectorsFor(knowledge, end, id);
  const connector = fitting(system).find((each) => each.type === type);
  const { system: _, ...example } = outline(connector?.example ?? '') ?? {};
  const chosen = choice ? (provided ?? {}) : written;
  const provide = (options: Options): void => choose({ system, type, provided: options });

  // The system may be slow to name its columns, and what is typed meanwhile must stay.
  const latest = useRef({ text, onChange });
  useLayoutEffect(() => void (latest.current = { text, onChange }));

  async function replace(): Promise<void> {
    // What an example names is made up, so none of it stays once a real table or dataset is chosen.
    const own = end === 'sink' && type === 'dataset' ? { dataset: config._id } : provided;
    const options: Options = { type, system, ...(own ?? example) };
    if (system && provided?.table) {
      const { data } = await client.query(ColumnsQuery, {
        systemId: system,
        ...(provided as { table: string }),
      });
      const keys = data?.systemColumns.filter(({ isKey }) => isKey).map(({ name }) => name);
      if (keys?.length) options.primary_key = keys.length > 1 ? keys : keys[0];
    }
    const now = latest.current;
    if (!outline(now.text)) return;
    now.onChange(withValue(now.text, [end], options), end === 'source' && !!provided);
    choose(undefined);
  }

  const noSink = end === 'sink' && !type && 'With none, the pipe writes a dataset of its own name.';
  return (
    <Section title={title} hint={connector?.summary.replaceAll('`', '') ?? noSink}>
      <Group gap="xs" align="flex-start">
        <Picker
          label={systemLabel}
          choices={[
            NO_SYSTEM,
            ...knowledge.systems.map(({ id }) => id).filter((id) => fitting(id).length > 0),
          ]}
          value={system ?? NO_SYSTEM}
          onChoose={(id) =>
            choose(id === NO_SYSTEM ? { type: 'dataset' } : { system: id, type: fitting(id)[0]!.type })
          }
        />
        <Picker
          label={typeLabel}
          choices={fitting(system).map((each) => each.type)}
          value={type}
          onChoose={(picked) => choose({ system, type: picked })}
        />
        {system && 'table' in example && <TablePicker systemId={system} chosen={chosen} onChoose={provide} />}
        {system && 'operation' in example && (
          <OperationPicker systemId={system} chosen={chosen} onChoose={provide} />
        )}
        {end === 'source' && type === 'dataset' && (
          <Picker
            label="Dataset"
            choices={knowledge.datasets}
            value={chosen.dataset}
            onChoose={(dataset) => provide({ dataset })}
          />
        )}
        {'datasets' in example && (
          <DatasetsPicker
            key={type}
            datasets={knowledge.datasets}
            onChoose={(ids) => provide(overDatasets(type, ids))}
          />
        )}
      </Group>
      <Button size="xs" w="fit-content" disabled={!connector || !choice} onClick={() => void replace()}>
        Replace {end}
      </Button>
    </Section>
  );
}
