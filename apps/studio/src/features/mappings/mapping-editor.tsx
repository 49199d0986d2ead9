import { Button, SegmentedControl } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { notifications } from '@mantine/notifications';
import { IconArrowBackUp, IconArrowForwardUp } from '@tabler/icons-react';
import { type ReactNode, type Ref, useImperativeHandle, useMemo, useState } from 'react';
import { compileMapping, type Mapping } from '@tahini/mapping';
import { IconButton } from '../../design/buttons';
import { Quiet } from '../../design/links';
import { Code } from '../editor/code';
import { formatJson } from '../editor/format';
import { SaveObstacles } from '../editor/save-obstacles';
import { useDropZone } from './drag';
import { WarningLine } from './field-card';
import { type Active, FieldList } from './field-list';
import { KeyChoice } from './key-choice';
import { CreatePipesButton, MappingPipes } from './mapping-pipes';
import { SampleBar } from './sample-bar';
import type { SavedMapping } from './saved-mapping';
import { Suggestions } from './suggestions';
import type { MappingDraft } from './use-mapping-draft';
import type { Field, Role } from './use-side';
import { useTrial } from './use-trial';
import { type FieldsByName, type Warning, warningsOf } from './warnings';
import classes from './workspace.module.css';

export interface EditorHandle {
  pick: (role: Role, field: Field) => void;
}

interface MappingEditorProps {
  saved: SavedMapping;
  draft: MappingDraft;
  sources?: Field[];
  targets?: Field[];
  heading: ReactNode;
  ref: Ref<EditorHandle>;
}

const useByName = (fields?: Field[]): FieldsByName | undefined =>
  useMemo(() => fields && new Map(fields.map((field) => [field.name, field])), [fields]);

const dtlOf = (mapping: Mapping): string =>
  formatJson(JSON.stringify({ type: 'dtl', rules: compileMapping(mapping) }))!;

export function MappingEditor({
  saved,
  draft,
  sources,
  targets,
  heading,
  ref,
}: MappingEditorProps): ReactNode {
  const { editing, mapping, change, undo, redo, isReadOnly } = draft;
  const [chosenView, setView] = useState('Fields');
  const view = mapping ? chosenView : 'JSON';
  const [active, setActive] = useState<Active>({});
  const trial = useTrial(editing.text);
  const { preview } = trial;
  const [sourcesByName, targetsByName] = [useByName(sources), useByName(targets)];
  const warnings = useMemo(
    () => mapping && warningsOf(mapping, preview, sourcesByName, targetsByName),
    [mapping, preview, sourcesByName, targetsByName],
  );
  const save = (): void => editing.submit(editing.text);
  useHotkeys([['mod+S', save]], [], true);
  useHotkeys([
    ['mod+Z', () => undo?.()],
    ['mod+shift+Z', () => redo?.()],
  ]);

  function addTarget(name: string): void {
    if (!mapping) return;
    if (!mapping.fields.some(({ to }) => to === name))
      change({ fields: [...mapping.fields, { to: name, parts: [] }] });
    setView('Fields');
    setActive({ name, reveals: {} });
  }
  function addSource({ path }: Field): void {
    const at = mapping?.fields.findIndex(({ to }) => to === active.name) ?? -1;
    const field = mapping?.fields[at];
    if (!mapping || !field) return void notifications.show({ message: 'Choose a destination field first.' });
    change({ fields: mapping.fields.with(at, { ...field, parts: [...field.parts, { field: path }] }) });
    setActive({ name: field.to, reveals: {} });
  }
  useImperativeHandle(ref, () => ({
    pick: (role, field) => (role === 'source' ? addSource(field) : addTarget(field.name)),
  }));

  const lacksSourceKey = mapping?.from.table && (mapping.from.key || sources?.every(({ isKey }) => !isKey));
  const findings = view === 'Fields' ? [] : (preview?.findings ?? []);
  const notes = [
    ...findings.slice(0, 3).map(({ path, message, severity }) => ({
      message: `${path}: ${message}`,
      isError: severity === 'ERROR',
    })),
    trial.error && { message: trial.error, isError: true },
    mapping && preview?.message && { message: `No preview: ${preview.message}` },
    preview?.failure && { message: `A run would refuse this record. ${preview.failure}` },
  ].filter((note): note is Warning => !!note);

  return (
    <section
      className={classes.editor}
      aria-label={`Mapping ${saved.id}`}
      {...useDropZone({ 'destination field': ({ name }) => addTarget(name) })}
    >
      <header>
        {heading}
        {undo && <IconButton icon={IconArrowBackUp} label="Undo" onClick={undo} />}
        {redo && <IconButton icon={IconArrowForwardUp} label="Redo" onClick={redo} />}
        {mapping && warnings && saved.pipes.length === 0 && !isReadOnly && (
          <CreatePipesButton id={saved.id} mapping={mapping} warnings={warnings} isSaved={!editing.draft} />
        )}
        {isReadOnly ? (
          <Quiet>Read only</Quiet>
        ) : (
          <Button size="xs" disabled={!editing.canSave} loading={editing.isSaving} onClick={save}>
            {editing.draft ? 'Save' : 'Saved'}
          </Button>
        )}
      </header>
      {saved.pipes.length > 0 && <MappingPipes pipes={saved.pipes} />}
      <div className={classes.bar}>
        <SegmentedControl
          size="xs"
          aria-label="View"
          data={['Fields', 'DTL', 'JSON']}
          value={view}
          disabled={!mapping}
          onChange={setView}
        />
        <SampleBar trial={trial} />
      </div>
      {(editing.hasConflict || editing.refusal || notes.length > 0) && (
        <div className={classes.warnings} role="status">
          <SaveObstacles editing={editing} />
          {notes.map((note, at) => (
            <WarningLine key={at} warning={note} />
          ))}
        </div>
      )}
      {view === 'JSON' && (
        <Code label="Config" text={editing.text} onChange={isReadOnly ? undefined : editing.edit} />
      )}
      {view === 'DTL' && mapping && <Code label="DTL" text={dtlOf(mapping)} />}
      {view === 'Fields' && mapping && warnings && (
        <>
          <div className={classes.bar}>
            {lacksSourceKey && (
              <KeyChoice
                label="Source key"
                placeholder="Choose what tells its rows apart"
                isReadOnly={isReadOnly}
                end={mapping.from}
                fields={sources}
                onChange={(from) => change({ from })}
              />
            )}
            <KeyChoice
              label="Destination key"
              placeholder={mapping.to.table ? 'Choose what tells its rows apart' : 'The source’s id'}
              isReadOnly={isReadOnly}
              end={mapping.to}
              fields={targets}
              onChange={(to) => change({ to })}
            />
          </div>
          <FieldList
            {...{ mapping, change, trial, warnings, active, isReadOnly }}
            sources={sourcesByName}
            targets={targetsByName}
            onActivate={(name) => setActive({ name })}
            onAdd={addTarget}
          >
            <Suggestions {...{ mapping, change, sources, targets }} />
          </FieldList>
        </>
      )}
    </section>
  );
}
