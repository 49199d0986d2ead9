import { Code, Group, Modal, Stack } from '@mantine/core';
import { memo, type ReactNode } from 'react';
import { CopyIconButton } from '../../design/buttons';
import { formatTime } from '../../design/figures';
import { IdLink, Quiet, TextLink } from '../../design/links';
import { Fact, Facts } from '../../design/page';
import { routes } from '../../routes';
import type { LogEntry } from './log-queries';
import classes from './log-view.module.css';

const shownCharacters = 400;
const clock = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });
const day = new Intl.DateTimeFormat('en-GB', { day: '2-digit', month: 'short' });

const labelOf = ({ kind, change }: LogEntry): string =>
  [kind, change].flatMap((word) => (word ? word[0]! + word.slice(1).toLowerCase() : [])).join('+');

const meanings = {
  AUDIT: 'Audit: who did what',
  INFO: 'Info: work that the hub did',
  DEBUG: 'Debug: routine',
  ERROR: 'Error: something failed',
  UPSERT: 'Upsert: something was saved or written',
  DELETE: 'Delete: something was deleted',
};

const meaningOf = ({ kind, change }: LogEntry): string =>
  `${meanings[kind]}.${change ? ` ${meanings[change]}.` : ''}`;

interface LogLineProps {
  entry: LogEntry;
  showsPath: boolean;
  onOpen: (entry: LogEntry) => void;
}

export const LogLine = memo(function LogLine({ entry, showsPath, onOpen }: LogLineProps): ReactNode {
  const { time, kind, path, message, pipeId, runId, account, address } = entry;
  return (
    <div className={classes.line} data-kind={kind}>
      <time dateTime={time}>
        {day.format(new Date(time))} {clock.format(new Date(time))}
      </time>
      <span className={classes.kind} title={meaningOf(entry)}>
        {labelOf(entry)}
      </span>
      {showsPath && (
        <span className={classes.path} title={path}>
          {pipeId ? (
            <TextLink href={routes.pipe(pipeId, { tab: 'runs', run: runId ?? undefined })}>{path}</TextLink>
          ) : (
            path
          )}
        </span>
      )}
      <button type="button" className={classes.message} onClick={() => onOpen(entry)}>
        {message.slice(0, shownCharacters)}
        {account?.email && <span className={classes.account}> · {account.email}</span>}
        {address && <span className={classes.account}> · from {address}</span>}
      </button>
    </div>
  );
});

export function EntryDialog({ entry, onClose }: { entry: LogEntry; onClose: () => void }): ReactNode {
  const { time, path, message, pipeId, runId, account, address } = entry;
  return (
    <Modal
      opened
      size="xl"
      title={labelOf(entry)}

      onClose={onClose}
    >
      <Stack gap="sm">
        <Quiet>{meaningOf(entry)}</Quiet>
        <Facts>
          <Fact label="When">{formatTime(time)}</Fact>
          <Fact label="Where">{pipeId ? <IdLink kind="pipe" id={pipeId} /> : path}</Fact>
          {account?.email && <Fact label="Who">{account.email}</Fact>}
          {address && <Fact label="From">{address}</Fact>}
        </Facts>
        <Code block className={classes.whole}>
          {message}
        </Code>
        <Group gap="md" onClick={onClose}>
          <TextLink href={routes.logsOf({ path })}>All entries at this path</TextLink>
          {runId && <TextLink href={routes.logsOf({ run: runId })}>All entries of run {runId}</TextLink>}
          <span onClick={(event) => event.stopPropagation()}>
            <CopyIconButton text={message} label="Copy the message" />
          </span>
        </Group>
      </Stack>
    </Modal>
  );
}
