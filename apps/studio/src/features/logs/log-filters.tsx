import { Divider, TextInput, type TextInputProps } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { ChoiceFilter, SearchField } from '../../design/filters';
import choiceClasses from '../../design/filters.module.css';
import { changeAddress, useAddress } from '../../use-address';
import { kinds } from './log-address';
import type { LogFilter } from './log-queries';
import classes from './log-view.module.css';

const changeChoices = [
  { value: '', label: 'Any change' },
  { value: 'upsert', label: 'Upsert (saved or written)' },
  { value: 'delete', label: 'Delete' },
];

/** The field has the reader's own time, and the address has UTC, so that a link means the same to everyone. */
function localTime(text: string): string {
  const time = new Date(text);
  const shifted = new Date(time.getTime() - time.getTimezoneOffset() * 60_000);
  return shifted.toJSON()?.slice(0, 16) ?? '';
}

function Field({ param, ...input }: { param: string } & TextInputProps): ReactNode {
  const saved = useAddress()[param] ?? '';
  const [typed, setTyped] = useState<string>();
  const isTime = input.type === 'datetime-local';
  return (
    <TextInput
      size="xs"
      spellCheck={false}
      autoComplete="off"
      {...input}
      value={typed ?? (isTime ? localTime(saved) : saved)}
      onBlur={() => setTyped(undefined)}
      onChange={({ currentTarget: { value } }) => {
        setTyped(value);
        changeAddress({ [param]: isTime ? new Date(value).toJSON() : value });
      }}
    />
  );
}

export function KindFilters({ filter, seesAudit }: { filter: LogFilter; seesAudit: boolean }): ReactNode {
  const chosen = filter.kinds ?? [];
  const choose = (next: string[]): void => changeAddress({ kind: next.join().toLowerCase() });
  return (
    <>
      <SearchField label="Search the log" />
      <div className={choiceClasses.choices} role="group" aria-label="Kind">
        <button type="button" aria-pressed={chosen.length === 0} onClick={() => choose([])}>
          All
        </button>
        {kinds
          .filter((kind) => seesAudit || kind !== 'AUDIT')
          .map((kind) => (
            <button
              key={kind}
              type="button"
              aria-pressed={chosen.includes(kind)}
              onClick={() => choose(kinds.filter((each) => chosen.includes(each) !== (each === kind)))}
            >
              {kind[0]! + kind.slice(1).toLowerCase()}
            </button>
          ))}
      </div>
      <Divider orientation="vertical" my={6} />
      <ChoiceFilter label="Change" param="change" choices={changeChoices} />
    </>
  );
}

export function FieldFilters({ filter }: { filter: LogFilter }): ReactNode {
  return (
    <div className={classes.fields}>
      <Field param="exclude" label="Exclude" placeholder="A regex that hides" />
      <Field
        param="include"
        label="Include"
        placeholder="A regex that brings back"
        error={filter.include && !filter.exclude && 'Nothing is excluded yet.'}
      />
      <Field param="path" label="Path" placeholder="pipes/orders" />
      <Field param="run" label="Run" placeholder="Number" inputMode="numeric" />
      <Field param="since" label="From" type="datetime-local" />
      <Field param="until" label="Until" type="datetime-local" />
    </div>
  );
}
