import { Button, Checkbox, Group, SimpleGrid, Stack, Text, Textarea } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { type FormEvent, type ReactNode, useState } from 'react';
import { useMutation } from 'urql';
import { announceChange } from '../../api/changes';
import { explain } from '../../api/client';
import { graphql, type ResultOf } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { monospace } from '../../design/fields';
import { Notice } from '../../design/notice';
import { Panel } from '../../design/page';
import { Loaded } from '../../design/states';

const NetworkQuery = graphql(`
  query Network {
    network {
      allowedCallers
      trustedProxies
      outboundAllow
      outboundDeny
      allowsLinkLocal
      isLinkLocalForced
      yourAddress
    }
  }
`);

const UpdateNetwork = graphql(`
  mutation UpdateNetwork($settings: NetworkInput!) {
    updateNetwork(settings: $settings) {
      yourAddress
    }
  }
`);

const lists = {
  allowedCallers: ['Allowed callers', 'Addresses and ranges, such as 10.0.0.0/8.', 'Everyone may call'],
  trustedProxies: ['Trusted proxies', 'The hub believes their X-Forwarded-For.', 'None'],
  outboundAllow: ['Allow list', 'Such as 10.1.0.0/16, db.example.com:5432 or *.example.com.', 'Everywhere'],
  outboundDeny: ['Deny list', 'It wins over the allow list.', 'Nothing is denied'],
} as const;
type List = keyof typeof lists;

const withLabel = (message: string): string =>
  message.replace(/^\w+(?=:)/, (name) => lists[name as List]?.[0] ?? name);

function NetworkForm({ network }: ResultOf<typeof NetworkQuery>): ReactNode {
  const [edits, setEdits] = useState<Partial<Record<List, string> & { allowsLinkLocal: boolean }>>({});
  const [{ fetching, error }, update] = useMutation(UpdateNetwork);
  // Saved edits stand in until the hub's next answer. Kept longer, they would hide a later change, and undo it.
  const [sent, setSent] = useState<{ edits: object; over: string }>();
  if (sent && sent.over !== JSON.stringify(network)) {
    if (sent.edits === edits) setEdits({});
    setSent(undefined);
  }
  const linesOf = (list: List): string[] => edits[list]?.split('\n') ?? network[list];
  const allowsLinkLocal = edits.allowsLinkLocal ?? network.allowsLinkLocal;

  async function save(event: FormEvent): Promise<void> {
    event.preventDefault();
    const settings = {
      allowedCallers: linesOf('allowedCallers'),
      trustedProxies: linesOf('trustedProxies'),
      outboundAllow: linesOf('outboundAllow'),
      outboundDeny: linesOf('outboundDeny'),
      allowsLinkLocal,
    };
    if ((await update({ settings })).error) return;
    setSent({ edits, over: JSON.stringify(network) });
    notifications.show({ message: 'Saved the network settings' });
    announceChange();
  }

  const field = (list: List): ReactNode => (
    <Textarea
      label={lists[list][0]}
      description={lists[list][1]}
      placeholder={lists[list][2]}
      rows={4}
      resize="vertical"
      spellCheck={false}
      styles={monospace}
      value={linesOf(list).join('\n')}
      onChange={({ target }) => setEdits({ ...edits, [list]: target.value })}
    />
  );

  return (
    <Stack component="form" onSubmit={(event) => void save(event)}>
      <Panel title="Who may call the hub">
        <Stack p="md" gap="sm">
          <Text size="sm">Write one rule on each line. The hub sees you at {network.yourAddress}.</Text>
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            {field('allowedCallers')}
            {field('trustedProxies')}
          </SimpleGrid>
        </Stack>
      </Panel>
      <Panel title="Where connectors may connect">
        <Stack p="md" gap="sm">
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            {field('outboundAllow')}
            {field('outboundDeny')}
          </SimpleGrid>
          <Checkbox
            label="Allow link-local addresses"
            description={
              network.isLinkLocalForced
                ? 'The hub runs with TAHINI_ALLOW_LINK_LOCAL=true.'
                : 'Cloud hosts hand out their own credentials on those.'
            }
            disabled={network.isLinkLocalForced}
            checked={allowsLinkLocal || network.isLinkLocalForced}
            onChange={({ target }) => setEdits({ ...edits, allowsLinkLocal: target.checked })}
          />
        </Stack>
      </Panel>
      {error && (
        <Notice tone="bad" title="Nothing was saved.">
          {withLabel(explain(error))}
        </Notice>
      )}
      <Group>
        <Button type="submit" loading={fetching}>
          Save
        </Button>
      </Group>
    </Stack>
  );
}

export function NetworkPanel(): ReactNode {
  const answer = useLiveQuery(NetworkQuery, {});
  return <Loaded answer={answer}>{({ network }) => <NetworkForm network={network} />}</Loaded>;
}
