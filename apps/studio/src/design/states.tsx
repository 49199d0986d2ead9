import { Button, Skeleton } from '@mantine/core';
import { type Icon, IconCloudOff, IconLock, IconSearch } from '@tabler/icons-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { Answer } from '../api/use-live-query';
import { changeAddress } from '../use-address';
import classes from './states.module.css';

interface EmptyProps {
  icon: Icon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Picture, title, action, children }: EmptyProps): ReactNode {
  return (
    <div className={classes.empty}>
      <span className={classes.picture}>
        <Picture size={22} stroke={1.6} />
      </span>
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action && <div className={classes.action}>{action}</div>}
    </div>
  );
}

/** `filters` are the parameters of the address that hide the rows. */
export function NothingMatches({
  filters,
  children,
}: {
  filters: string[];
  children?: ReactNode;
}): ReactNode {
  const clear = (): void => changeAddress(Object.fromEntries(filters.map((name) => [name, null])));
  return (
    <Empty
      icon={IconSearch}
      title="Nothing matches"
      action={
        <Button variant="default" onClick={clear}>
          Clear filters
        </Button>
      }
    >
      {children}
    </Empty>
  );
}

interface NotFoundProps {
  what: string;
  list: { label: string; href: string };
  children?: string;
}

export function NotFound({ what, list, children }: NotFoundProps): ReactNode {
  return (
    <Empty
      icon={IconSearch}
      title={`There is no ${what}`}
      action={
        <Button variant="default" component={Link} href={list.href}>
          Go to {list.label}
        </Button>
      }
    >
      {children ?? 'It may have been deleted, or the address may be mistyped.'}
    </Empty>
  );
}

export function Denied({ children }: { children: ReactNode }): ReactNode {
  return (
    <Empty icon={IconLock} title="You may not see this">
      {children}
    </Empty>
  );
}

/** Shows that an answer is on its way, or why it failed, until there is data for `children`. */
export function Loaded<Data>({
  answer,
  isAskedOnce,
  children,
}: {
  answer: Answer<Data>;
  /** It comes from no live query, so a failure stays. */
  isAskedOnce?: boolean;
  children: (data: Data) => ReactNode;
}): ReactNode {
  if (answer.data) return children(answer.data);
  if (answer.isDenied) return <Denied>{answer.error}</Denied>;
  if (answer.error) {
    return (
      <Empty icon={IconCloudOff} title="This could not be loaded">
        <span role="alert">
          {answer.error} {isAskedOnce ? 'Reload the page to try again.' : 'The studio keeps trying.'}
        </span>
      </Empty>
    );
  }
  return (
    <div className={classes.loading} role="status" aria-label="Loading">
      {['42%', '76%', '58%', '68%'].map((width) => (
        <Skeleton key={width} height={14} width={width} />
      ))}
    </div>
  );
}
