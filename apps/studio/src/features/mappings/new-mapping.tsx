import { Button, Select } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { IconArrowRight, IconPlus } from '@tabler/icons-react';
import { type ReactNode, useMemo, useState } from 'react';
import { graphql } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { askToLeave } from '../editor/drafts';
import { freeId } from '../editor/free-id';
import { useDropZone } from './drag';
import type { Side, Type } from './use-side';
import classes from './workspace.module.css';

const CreateMapping = graphql(`
  mutation CreateMapping($text: String!) {
    createMapping(text: $text) {
      id
    }
  }
`);

function TypeSlot({
  side: { role, types },
  type,
  onChange,
}: {
  side: Side;
  type?: Type;
  onChange: (type?: Type) => void;
}): ReactNode {
  const data = useMemo(
    () =>
      [...new Set(types.data?.map(({ category }) => category))].map((group) => ({
        group,
        items: types
          .data!.filter(({ category }) => category === group)
          .map(({ id, name }) => ({ value: id, label: name })),
      })),
    [types],
  );
  return (
    <div
      className={classes.typeSlot}
      data-takes={`${role} type`}
      {...useDropZone({ [`${role} type`]: onChange })}
    >
      <Select
        size="xs"
        searchable
        selectFirstOptionOnChange
        openOnFocus={false}
        limit={60}
        aria-label={role === 'source' ? 'Source type' : 'Destination type'}
        placeholder={`Drag a ${role} type here`}
        nothingFoundMessage="No type matches"
        data={data}
        value={type?.id ?? null}
        onChange={(id) => onChange(types.data?.find((each) => each.id === id))}
      />
    </div>
  );
}

interface NewMappingProps {
  source: Side;
  destination: Side;
  /** Of all the hub's mappings. */
  ids: string[];
  onAdded: (id: string) => void;
}

export function NewMapping({ source, destination, ids, onAdded }: NewMappingProps): ReactNode {
  const [from, setFrom] = useState<Type>();
  const [to, setTo] = useState<Type>();
  const create = useAction(CreateMapping, ({ createMapping }) => {
    setFrom(undefined);
    setTo(undefined);
    askToLeave(() => onAdded(createMapping.id));
  });

  async function add(): Promise<void> {
    const { data: fields, error } = await destination.load(to!);
    if (!fields) return void notifications.show({ color: 'red', title: 'That did not work', message: error });
    const key = fields.filter(({ isKey }) => isKey).map(({ name }) => name);
    const stem = `${from!.name}-to-${to!.name}`.replaceAll('/', '-').slice(0, 240);
    const config = {
      _id: freeId(stem, ids),
      type: 'mapping',
      from: from!.end,
      to: { ...to!.end, key: key.length > 0 ? key : undefined },
      fields: [],
    };
    await create.run({ text: JSON.stringify(config, null, 2) });
  }
  return (
    <div className={classes.adding} role="group" aria-label="New mapping">
      <TypeSlot side={source} type={from} onChange={setFrom} />
      <IconArrowRight size={15} aria-hidden />
      <TypeSlot side={destination} type={to} onChange={setTo} />
      <Button
        size="xs"
        leftSection={<IconPlus size={14} />}
        disabled={!from || !to}
        loading={create.isBusy}
        onClick={() => void add()}
      >
        Add mapping
      </Button>
    </div>
  );
}
