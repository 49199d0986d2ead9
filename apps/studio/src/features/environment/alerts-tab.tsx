import { Button } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { IconBell, IconMail, IconPencil, IconPlus, IconSend } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { IconButton } from '../../design/buttons';
import { type Column, DataTable, TwoLines } from '../../design/data-table';
import { DeleteButton } from '../../design/delete-button';
import { formatCount, RelativeTime } from '../../design/figures';
import { Tag } from '../../design/links';
import { Columns, Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';
import { Status } from '../../design/status';
import { AlertDialog, type AlertRule, AlertRuleFields } from './alert-dialog';

const AlertsQuery = graphql(
  `
    query Alerts {
      alertRules {
        ...AlertRuleFields
      }
      alerts(first: 200) {
        id
        title
        ruleName
        email
        raisedAt
        sentAt
        dueAt
        error
      }
    }
  `,
  [AlertRuleFields],
);

const TestRule = graphql(`
  mutation TestAlertRule($id: ID!) {
    testAlertRule(id: $id)
  }
`);
const DeleteRule = graphql(`
  mutation DeleteAlertRule($id: ID!) {
    deleteAlertRule(id: $id)
  }
`);

const renewMs = 3000;

function describe({ watches, onFailure, onRecovery, overdueMinutes }: AlertRule): string {
  const events = [
    onFailure && 'fails',
    overdueMinutes && `has not run for ${formatCount(overdueMinutes)} min`,
    onRecovery && 'recovers',
  ];
  const what = watches.includes('*') ? 'anything' : watches.join(', ');
  return `When ${what} ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(events.flatMap((each) => each || []))}`;
}

function RuleActions({ rule }: { rule: AlertRule }): ReactNode {
  const { id, name } = rule;
  const [isEditing, setIsEditing] = useState(false);
  const test = useAction(TestRule, () => notifications.show({ message: `A test of ${name} was sent.` }));
  const remove = useAction(DeleteRule);
  return (
    <>
      <IconButton icon={IconSend} label={`Test ${name}`} onClick={() => void test.run({ id })} />
      <IconButton icon={IconPencil} label={`Edit ${name}`} onClick={() => setIsEditing(true)} />
      <DeleteButton isInRow kind="alert" name={name} onDelete={() => remove.run({ id })}>
        Its history goes too, and so does whatever it has not yet sent.
      </DeleteButton>
      {isEditing && <AlertDialog rule={rule} onClose={() => setIsEditing(false)} />}
    </>
  );
}

const ruleColumns: Column<AlertRule>[] = [
  {
    title: 'Alert',
    cell: (rule) => (
      <TwoLines below={<span title={describe(rule)}>{describe(rule)}</span>}>
        {rule.name} {!rule.isEnabled && <Tag>disabled</Tag>}
      </TwoLines>
    ),
  },
  {
    title: 'Goes to',
    width: '30%',
    cell: ({ emails, webhookOrigin }) => (
      <TwoLines below={emails.length > 0 && webhookOrigin}>{emails.join(', ') || webhookOrigin}</TwoLines>
    ),
  },
  {
    title: 'Actions',
    isUntitled: true,
    width: 116,
    align: 'right',
    cell: (rule) => <RuleActions rule={rule} />,
  },
];

const alertColumns: Column<ResultOf<typeof AlertsQuery>['alerts'][number]>[] = [
  {
    title: 'Message',
    cell: ({ title, ruleName, email, error }) => (
      <TwoLines
        below={<span title={error ?? undefined}>{error ?? `${ruleName}, to ${email ?? 'its webhook'}`}</span>}
      >
        {title}
      </TwoLines>
    ),
  },
  {
    title: 'Status',
    width: 116,
    align: 'right',
    cell: ({ raisedAt, sentAt, dueAt, error }) => (
      <TwoLines below={<RelativeTime of={raisedAt} />}>
        {sentAt ? (
          <Status of="SUCCEEDED">Sent</Status>
        ) : dueAt ? (
          <Status of={error ? 'WAITING' : 'QUEUED'}>{error ? 'Retrying' : 'Sending'}</Status>
        ) : (
          <Status of="FAILED">Given up</Status>
        )}
      </TwoLines>
    ),
  },
];

export function AlertsTab(): ReactNode {
  const [isAdding, setIsAdding] = useState(false);
  const add = (
    <Button size="xs" leftSection={<IconPlus size={14} />} onClick={() => setIsAdding(true)}>
      New alert
    </Button>
  );
  return (
    <Loaded answer={useLiveQuery(AlertsQuery, {}, renewMs)}>
      {({ alertRules, alerts }) => (
        <Columns widths="minmax(0, 3fr) minmax(0, 2fr)">
          <Panel title="Alerts" toolbar={add}>
            {alertRules.length > 0 ? (
              <DataTable
                label="Alerts"
                columns={ruleColumns}
                rows={alertRules}
                keyOf={({ id }) => id}
                rowHeight={51}
              />
            ) : (
              <Empty icon={IconBell} title="Nobody is told yet">
                An alert sends an email or calls a webhook when something fails, recovers or has not run for
                too long.
              </Empty>
            )}
            {isAdding && <AlertDialog onClose={() => setIsAdding(false)} />}
          </Panel>
          <Panel title="Messages">
            {alerts.length > 0 ? (
              <DataTable
                hidesTitles
                label="Messages"
                columns={alertColumns}
                rows={alerts}
                keyOf={({ id }) => id}
                rowHeight={51}
              />
            ) : (
              <Empty icon={IconMail} title="Nothing has been sent">
                Each email and webhook call that an alert makes is listed here, with whether it got through.
              </Empty>
            )}
          </Panel>
        </Columns>
      )}
    </Loaded>
  );
}
