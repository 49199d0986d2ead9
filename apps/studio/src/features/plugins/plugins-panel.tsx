import { Box, Group, ScrollArea, Stack, Text } from '@mantine/core';
import { IconPuzzle } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { RelativeTime } from '../../design/figures';
import { Quiet, Tag, TextLink } from '../../design/links';
import { Notice } from '../../design/notice';
import { Panel } from '../../design/page';
import { Loaded } from '../../design/states';
import { Status } from '../../design/status';
import { routes } from '../../routes';

const PluginsQuery = graphql(`
  query Plugins {
    plugins {
      name
      title
      description
      version
      icon
      folder
      isShipped
      health
      problem
      lastError {
        time
        message
      }
      nodes {
        type
      }
      systems
      sources
      transforms
      sinks
      functions
    }
  }
`);
type Plugin = ResultOf<typeof PluginsQuery>['plugins'][number];

const healths: Record<Plugin['health'], ReactNode> = {
  WORKING: <Status of="SUCCEEDED">Loaded</Status>,
  NOT_STARTED: <Status of="INVALID">Cannot start</Status>,
  NOT_LOADED: <Status of="FAILED">Not loaded</Status>,
};

function Additions({ plugin }: { plugin: Plugin }): ReactNode {
  const kinds = {
    Nodes: plugin.nodes.map(({ type }) => type),
    System: plugin.systems,
    Sources: plugin.sources,
    Transforms: plugin.transforms,
    Sinks: plugin.sinks,
    'DTL functions': plugin.functions,
  };
  return Object.entries(kinds)
    .filter(([, names]) => names.length > 0)
    .map(([kind, names]) => (
      <Group key={kind} gap={6} fz="sm">
        <Box w={104}>
          <Quiet>{kind}</Quiet>
        </Box>
        {names.map((name) => (
          <Tag key={name}>{name}</Tag>
        ))}
      </Group>
    ));
}

function PluginRow({ plugin }: { plugin: Plugin }): ReactNode {
  const { name, title, description, version, icon, folder, isShipped, health, problem, lastError } = plugin;
  const origin = [name !== title && name, version, isShipped ? 'comes with Tahini' : folder];
  return (
    <Group
      component="li"
      align="flex-start"
      wrap="nowrap"
      p="md"
      style={{ borderTop: '1px solid var(--line)' }}
    >
      <Box w={28} flex="none">
        {icon ? (
          <img src={icon} alt="" width={28} height={28} />
        ) : (
          <IconPuzzle size={28} stroke={1.5} aria-hidden />
        )}
      </Box>
      <Stack gap={6} flex={1} miw={0} style={{ overflowWrap: 'anywhere' }}>
        <Group justify="space-between" wrap="nowrap" align="flex-start" fz="sm">
          <div>
            <Text fw={600}>{title}</Text>
            <Quiet>{origin.filter(Boolean).join(' · ')}</Quiet>
          </div>
          {healths[health]}
        </Group>
        {description && <Text size="sm">{description}</Text>}
        <Additions plugin={plugin} />
        {problem && <Notice tone="bad">{problem}</Notice>}
        {lastError && !problem && (
          <Notice
            tone="caution"
            action={<TextLink href={routes.logsOf({ path: `plugins/${name}` })}>Its log</TextLink>}
          >
            <RelativeTime of={lastError.time} />: {lastError.message}
          </Notice>
        )}
      </Stack>
    </Group>
  );
}

export function PluginsPanel(): ReactNode {
  return (
    <Loaded answer={useLiveQuery(PluginsQuery, {})}>
      {({ plugins }) => (
        <Panel title="Plugins" fills>
          <ScrollArea
            flex={1}
            viewportProps={{ tabIndex: 0, role: 'region', 'aria-label': 'Installed plugins' }}
          >
            <Text size="sm" p="md">
              Plugins are trusted code: they can do all that the hub can. To add one, put it in the project’s{' '}
              <Tag>plugins</Tag> folder or name it in <Tag>TAHINI_PLUGINS</Tag>, and restart the hub.{' '}
              <Tag>tahini plugin new</Tag> writes one to start from.
            </Text>
            <Box component="ul" m={0} p={0}>
              {plugins
                .toSorted((a, b) => Number(!!b.problem) - Number(!!a.problem))
                .map((plugin) => (
                  <PluginRow key={`${plugin.name} ${plugin.folder}`} plugin={plugin} />
                ))}
            </Box>
          </ScrollArea>
        </Panel>
      )}
    </Loaded>
  );
}
