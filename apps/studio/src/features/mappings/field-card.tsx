import { Button, Switch } from '@mantine/core';
import {
  IconAlertTriangle,
  IconArrowRight,
  IconCode,
  IconExclamationCircle,
  IconKey,
  IconTrash,
} from '@tabler/icons-react';
import { type ReactNode, useRef } from 'react';
import { flushSync } from 'react-dom';
import type { FieldMapping, Part } from '@tahini/mapping';
import { IconButton } from '../../design/buttons';
import { useDropZone } from './drag';
import classes from './field-card.module.css';
import { FieldPicker } from './field-picker';
import { PartRow } from './part-row';
import { Remappings } from './remappings';
import type { ChangeField } from './use-mapping-draft';
import type { Field } from './use-side';
import type { Preview } from './use-trial';
import type { FieldsByName, Warning } from './warnings';

export function WarningLine({ warning, children }: { warning: Warning; children?: ReactNode }): ReactNode {
  const Picture = warning.isError ? IconExclamationCircle : IconAlertTriangle;
  return (
    <p className={classes.warning} data-error={warning.isError || undefined}>
      <Picture size={14} role="img" aria-label={warning.isError ? 'Error' : 'Warning'} />
      <span>{warning.message}</span>
      {children}
    </p>
  );
}

interface FieldCardProps {
  field: FieldMapping;
  target?: Field;
  isKey: boolean;
  /** It gets the source fields that are chosen in the tree. */
  isActive: boolean;
  sources?: FieldsByName;
  takesAnyName: boolean;
  values?: Preview['fields'][number];
  warnings?: Warning[];
  onChange: ChangeField;
  onRemove: () => void;
  onActivate: () => void;
}

export function FieldCard(props: FieldCardProps): ReactNode {
  const { field, target, values, warnings = [], onChange, onActivate } = props;
  const { to, parts, remappings } = field;
  const card = useRef<HTMLElement>(null);

  /** Parts are keyed by their place, so the focus must be sent after the one that it was on. */
  function changeParts(changed: Part[], focus?: { selector: string; index: number }): void {
    flushSync(() => onChange({ parts: changed }));
    if (focus)
      card.current?.querySelectorAll('li')[focus.index]?.querySelector<HTMLElement>(focus.selector)?.focus();
  }
  function move(from: number, index: number): void {
    if (index in parts)
      changeParts(parts.toSpliced(from, 1).toSpliced(index, 0, parts[from]!), {
        selector: '[data-handle]',
        index,
      });
  }
  function add({ path }: Field): void {
    onActivate();
    onChange({ parts: [...parts, { field: path }] });
  }
  function cover(found: string[]): void {
    const kept = remappings?.filter((each) => each.from !== '' || each.to !== '') ?? [];
    const added = found.filter((value) => !kept.some(({ from }) => from === value));
    onChange({ remappings: [...kept, ...added.map((from) => ({ from, to: from }))] });
  }

  return (
    <section
      ref={card}
      className={classes.card}
      role="group"
      aria-label={`Field ${to}`}
      data-active={props.isActive || undefined}
      onFocus={onActivate}
      onClick={onActivate}
      {...useDropZone({ 'source field': add })}
    >
      <div className={classes.parts}>
        <ol>
          {parts.map((part, index) => (
            <PartRow
              key={index}
              part={part}
              label={`part ${index + 1} of ${to}`}
              cargo={{ kind: 'part', item: { to, index } }}
              sample={values?.inputs[index]}
              onChange={(changed, gesture) => onChange({ parts: parts.with(index, changed) }, gesture)}
              onRemove={() =>
                changeParts(parts.toSpliced(index, 1), {
                  selector: '[data-handle]',
                  index: Math.max(0, index - 1),
                })
              }
              onMove={(by) => move(index, index + by)}
              onDrop={{ part: (moved) => moved.to === to && move(moved.index, index) }}
            />
          ))}
        </ol>
        <div className={classes.adding}>
          <FieldPicker
            label={`Add a source field to ${to}`}
            placeholder={parts.length === 0 ? 'Drag a source field here' : 'Add a field'}
            fields={props.sources}
            takesAnyName={props.takesAnyName}
            onPick={add}
          />
          <IconButton
            icon={IconCode}
            label={`Add a constant to ${to}`}
            onClick={() =>
              changeParts([...parts, { constant: '' }], { selector: 'input', index: parts.length })
            }
          />
        </div>
      </div>
      <IconArrowRight size={16} className={classes.arrow} aria-hidden />
      <div>
        <div className={classes.title}>
          <span className={classes.named}>
            <strong title={to}>{to}</strong>
            {props.isKey && <IconKey size={13} role="img" aria-label="Key" />}
            <small title={target?.type}>{target?.type}</small>
          </span>
          <IconButton icon={IconTrash} label={`Remove the field ${to}`} onClick={props.onRemove} />
        </div>
        <div className={classes.title}>
          <samp className={classes.result} title={values?.output}>
            {parts.length > 0 && values?.output}
          </samp>
          <Switch
            label="Remap"
            aria-label={`Remap ${to}`}
            checked={!!remappings}
            onChange={() => onChange({ remappings: remappings ? undefined : [], otherwise: undefined })}
          />
        </div>
      </div>
      {remappings && <Remappings field={field} onChange={onChange} />}
      {warnings.map((warning, at) => (
        <WarningLine key={at} warning={warning}>
          {warning.uncovered && remappings && (
            <Button size="compact-xs" variant="default" onClick={() => cover(warning.uncovered!)}>
              Add them
            </Button>
          )}
        </WarningLine>
      ))}
    </section>
  );
}
