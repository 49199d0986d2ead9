import { Select } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Options } from '../config-text';
import type { HubKnowledge } from '../language/use-knowledge';

export interface TemplateProps {
  knowledge: HubKnowledge;
  config: Options;
  text: string;
  onChange: (text: string, namesRealSource?: boolean) => void;
}

interface PickerProps {
  label: string;
  choices: string[];
  value: unknown;
  placeholder?: string;
  hint?: string;
  onChoose: (choice: string) => void;
}

export function Picker({
  label,
  choices,
  value,
  placeholder = 'Choose…',
  hint,
  onChoose,
}: PickerProps): ReactNode {
  return (
    <Select
      size="xs"
      flex="1 1 130px"
      label={label}
      description={hint}
      inputWrapperOrder={['label', 'input', 'description']}
      placeholder={placeholder}
      data={choices}
      value={choices.find((choice) => choice === value) ?? null}
      onChange={(choice) => choice && onChoose(choice)}
      allowDeselect={false}
      searchable={choices.length > 10}
      limit={100}
      nothingFoundMessage="None"
    />
  );
}
