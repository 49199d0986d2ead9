import { Button, Group, Splitter, Tooltip } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { IconIndentIncrease } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { useRights } from '../../api/rights';
import { IconButton } from '../../design/buttons';
import { Quiet } from '../../design/links';
import { Panel } from '../../design/page';
import { ChangesPanel, ImpactLine } from '../preview/changes-panel';
import { PreviewPanel } from '../preview/preview-panel';
import { SchemaPanel } from '../preview/schema-panel';
import { usePreview } from '../preview/use-preview';
import { useCheck, Verdict } from './check';
import { ConfigCode } from './config-code';
import { formatJson } from './format';
import type { ConfigKind } from './language/knowledge';
import { useKnowledge } from './language/use-knowledge';
import { OptionsPanel } from './options-panel';
import { usePreferences } from './preferences';
import { PreferencesPanel, useModifier } from './preferences-panel';
import { SaveObstacles } from './save-obstacles';
import { showPanel, SidePanels } from './side-panels';
import { TemplatesPanel } from './templates/templates-panel';
import { type Saving, useEditing } from './use-editing';
import classes from './workbench.module.css';

export function ConfigEditor<Data>({ kind, ...saving }: Saving<Data> & { kind: ConfigKind }): ReactNode {
  const { isNew } = saving;
  const isPipe = kind === 'pipe';
  const mayWrite = useRights().may('write_config');
  const editing = useEditing(saving);
  const { text, saved, draft, edit } = editing;
  const [preferences] = usePreferences();
  const modifier = useModifier();
  const check = useCheck(text);
  // A source is called for the saved text and for a table or the like that was picked, never for typing.
  const [templated, setTemplated] = useState<string>();
  const preview = usePreview(
    isPipe ? text : undefined,
    mayWrite && ((text === saved && !isNew) || text === templated),
  );
  const knowledge = useKnowledge(kind, preview.impact?.inputSchema.fields);

  const formatted = (): string => formatJson(text, preferences) ?? text;
  const format = (): void => edit(formatted());
  const submit = (): void => editing.submit(preferences.formatsOnSave ? formatted() : text);
  useHotkeys(
    !mayWrite
      ? []
      : [
          ['mod+S', submit],
          ['alt+Period', format, { usePhysicalKeys: true, preventDefault: true }],
          ['mod+Enter', preview.readAgain],
        ],
    [],
    true,
  );

  function applyTemplate(edited: string, namesRealSource = false): void {
    if (namesRealSource) setTemplated(edited);
    edit(edited);
  }

  const toolbar = (
    <>
      <Verdict {...check} />
      <Group gap="xs" ml="auto" fz="sm">
        {!isNew && <Quiet>{!mayWrite ? 'Read only' : draft ? 'Unsaved changes' : 'Saved'}</Quiet>}
        {mayWrite && <IconButton icon={IconIndentIncrease} label="Format" onClick={format} />}
        {draft && !isNew && (
          <Button size="xs" variant="default" onClick={() => editing.rebase(saved)}>
            Revert
          </Button>
        )}
        {mayWrite && (
          <Tooltip label={`${modifier} S`}>
            <Button size="xs" disabled={!editing.canSave} loading={editing.isSaving} onClick={submit}>
              Save
            </Button>
          </Tooltip>
        )}
      </Group>
    </>
  );
  const panels = {
    ...(isPipe && {
      Preview: <PreviewPanel preview={preview} />,
      Changes: <ChangesPanel preview={preview} />,
    }),
    ...(mayWrite &&
      kind !== 'metadata' && {
        Templates: <TemplatesPanel knowledge={knowledge} text={text} onChange={applyTemplate} />,
      }),
    ...(isPipe && { Schema: <SchemaPanel preview={preview} /> }),
    ...(!isPipe && { Options: <OptionsPanel knowledge={knowledge} text={text} /> }),
    Preferences: <PreferencesPanel />,
  };

  return (
    <>
      <SaveObstacles editing={editing} />
      <Splitter
        classNames={{ root: classes.workbench, pane: classes.pane, handle: classes.handle }}
        lineSize={14}
        withHandle={false}
        getHandleProps={() => ({ 'aria-label': 'Width of the editor' })}
      >
        <Splitter.Pane defaultSize={isPipe ? 54 : 64} min={25}>
          <Panel fills toolbar={toolbar}>
            <ConfigCode
              text={text}
              onChange={mayWrite ? edit : undefined}
              check={check}
              knowledge={knowledge}
              shown={preview.current}
            />
            {isPipe && draft && <ImpactLine preview={preview} onReview={() => showPanel('Changes')} />}
          </Panel>
        </Splitter.Pane>
        <Splitter.Pane defaultSize={isPipe ? 46 : 36} min={25}>
          <SidePanels panels={panels} first={isNew ? 'Templates' : 'Preview'} />
        </Splitter.Pane>
      </Splitter>
    </>
  );
}
