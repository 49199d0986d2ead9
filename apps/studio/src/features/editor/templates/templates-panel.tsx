import { Button, Fieldset, Group } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Notice } from '../../../design/notice';
import { Loaded } from '../../../design/states';
import { configText, nodeAt, type Options, optionsOf, outline, withJson, withValue } from '../config-text';
import type { Connector, HubKnowledge } from '../language/use-knowledge';
import { Section, Sections } from '../sections';
import { EndTemplate } from './end-template';
import { type TemplateProps, Picker } from './picker';

const DTL = '{"type": "dtl", "rules": {"default": [["copy", "*"]]}}';

const byType = ({ connectors }: HubKnowledge, kind: Connector['kind']): Map<string, Connector> =>
  new Map(connectors.filter((each) => each.kind === kind).map((each) => [each.type, each]));

/** Adds to the end of the chain. The transforms that are there are copied as text, so they keep every digit. */
function withTransform(text: string, json: string): string {
  const node = nodeAt(text, ['transform']);
  const earlier = node?.type === 'object' ? [node] : (node?.children ?? []);
  const all = [...earlier.map(({ offset, length }) => text.slice(offset, offset + length)), json];
  return withJson(text, ['transform'], all.length > 1 ? `[${all.join()}]` : json);
}

function TransformTemplate({ knowledge, text, onChange }: TemplateProps): ReactNode {
  const others = byType(knowledge, 'TRANSFORM');
  return (
    <Section title="Transforms" hint="Each is added after those that are there.">
      <Group gap="xs" align="flex-end">
        <Button
          size="xs"
          variant="default"
          leftSection={<IconPlus size={14} />}
          onClick={() => onChange(withTransform(text, DTL))}
        >
          Add a DTL transform
        </Button>
        <Picker
          label="Or add another kind"
          choices={[...others.keys()]}
          value={null}
          onChoose={(type) => onChange(withTransform(text, others.get(type)!.example))}
        />
      </Group>
    </Section>
  );
}

const pumps: Record<string, Options> = {
  'Every minute': { schedule_interval: 60 },
  'Every 15 minutes': { schedule_interval: 900 },
  'Every night at 02:00': { cron_expression: '0 2 * * ?' },
  'Only when started': { mode: 'manual' },
};
const pumpKeys = ['schedule_interval', 'cron_expression', 'mode'];

function PumpTemplate({ config, text, onChange }: TemplateProps): ReactNode {
  const pump = optionsOf(config.pump);
  const schedule = (name: string): string =>
    pump
      ? pumpKeys.reduce((edited, key) => withValue(edited, ['pump', key], pumps[name]?.[key]), text)
      : withValue(text, ['pump'], pumps[name]);
  return (
    <Section title="Pump" hint="When the pipe runs.">
      <Group>
        <Picker
          label="Schedule"
          choices={Object.keys(pumps)}
          value={Object.keys(pumps).find((name) =>
            pumpKeys.every((key) => pumps[name]?.[key] === pump?.[key]),
          )}
          onChoose={(name) => onChange(schedule(name))}
        />
      </Group>
    </Section>
  );
}

function PipeTemplates(props: TemplateProps): ReactNode {
  return (
    <>
      <EndTemplate end="source" {...props} />
      <TransformTemplate {...props} />
      <EndTemplate end="sink" {...props} />
      <PumpTemplate {...props} />
    </>
  );
}

function SystemTemplates({ knowledge, config, onChange }: TemplateProps): ReactNode {
  const systems = byType(knowledge, 'SYSTEM');
  return (
    <>
      <Section title="System" hint="Another type replaces all but the _id with an example.">
        <Group>
          <Picker
            label="Type"
            choices={[...systems.keys()]}
            value={config.type}
            hint={systems.get(config.type as string)?.summary.replaceAll('`', '')}
            onChoose={(type) =>
              onChange(configText({ _id: config._id, ...outline(systems.get(type)!.example) }))
            }
          />
        </Group>
      </Section>
      <Section
        title="Secrets"
        hint="Write $SECRET(name) where a password or a key belongs. The system then asks you for its value, and stores it encrypted."
      />
    </>
  );
}

/** Each template edits the text, where it can be undone like any typing. */
export function TemplatesPanel({
  knowledge,
  text,
  onChange,
}: Pick<TemplateProps, 'text' | 'onChange'> & { knowledge?: HubKnowledge }): ReactNode {
  const config = outline(text);
  const Choices = knowledge?.kind === 'pipe' ? PipeTemplates : SystemTemplates;
  return (
    <Loaded answer={{ data: knowledge }}>
      {(known) => (
        <Sections>
          {!config && <Notice tone="caution">Templates work again when the text is a JSON object.</Notice>}
          <Fieldset variant="unstyled" disabled={!config} display="contents">
            <Choices knowledge={known} config={config ?? {}} text={text} onChange={onChange} />
          </Fieldset>
        </Sections>
      )}
    </Loaded>
  );
}
