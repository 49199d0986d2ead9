import { Button, Group, Input, Stack, TextInput } from '@mantine/core';
import { IconPlus, IconX } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { IconButton } from '../../design/buttons';
import { withJson, withValue } from '../editor/config-text';
import { jsonOf, typedOf, valuesIn } from './values';

interface ValuesFieldProps {
  noun: 'parameter' | 'variable';
  description: string;
  /** The text of the config whose `parameters` or `variables` it edits. It is read once. */
  config: string;
  onChange: (config: string) => void;
}

export function ValuesField({ noun, description, config, onChange }: ValuesFieldProps): ReactNode {
  const key = `${noun}s`;
  const [rows, setRows] = useState(() =>
    valuesIn(config, key).map(({ name, json }) => ({ name, typed: typedOf(json) })),
  );

  function change(next: typeof rows): void {
    setRows(next);
    const pairs = next
      .filter(({ name }) => name.trim())
      .map(({ name, typed }) => `${JSON.stringify(name.trim())}: ${jsonOf(typed)}`);
    onChange(
      pairs.length > 0 ? withJson(config, [key], `{${pairs.join()}}`) : withValue(config, [key], undefined),
    );
  }

  return (
    <Input.Wrapper
      label={noun === 'parameter' ? 'Parameters' : 'Variables'}
      labelElement="div"
      description={description}
    >
      <Stack gap={6} mt={8} align="flex-start">
        {rows.map((row, index) => (
          <Group key={index} gap={6} wrap="nowrap" align="flex-start" w="100%">
            <TextInput
              size="xs"
              flex={2}
              aria-label={`Name of ${noun} ${index + 1}`}
              placeholder="Name"
              value={row.name}
              error={
                row.name &&
                rows.slice(index + 1).some(({ name }) => name === row.name) &&
                'The one below counts.'
              }
              onChange={({ currentTarget }) =>
                change(rows.with(index, { ...row, name: currentTarget.value }))
              }
            />
            <TextInput
              size="xs"
              flex={3}
              aria-label={`Value of ${noun} ${index + 1}`}
              placeholder="Text, a number or JSON"
              value={row.typed}
              onChange={({ currentTarget }) =>
                change(rows.with(index, { ...row, typed: currentTarget.value }))
              }
            />
            <IconButton
              icon={IconX}
              label={`Remove ${noun} ${index + 1}`}
              onClick={() => change(rows.toSpliced(index, 1))}
            />
          </Group>
        ))}
        <Button
          size="xs"
          variant="default"
          leftSection={<IconPlus size={14} />}
          onClick={() => setRows([...rows, { name: '', typed: '' }])}
        >
          Add {noun}
        </Button>
      </Stack>
    </Input.Wrapper>
  );
}
