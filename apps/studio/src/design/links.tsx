import {
  type Icon,
  IconArrowsShuffle,
  IconDatabase,
  IconListNumbers,
  IconRoute,
  IconServer2,
  IconTopologyStar3,
} from '@tabler/icons-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { routes } from '../routes';
import classes from './links.module.css';

export const kindIcons = {
  pipe: IconRoute,
  dataset: IconDatabase,
  system: IconServer2,
  mapping: IconArrowsShuffle,
  runset: IconListNumbers,
  flow: IconTopologyStar3,
} satisfies Record<string, Icon>;
export type Kind = keyof typeof kindIcons;

interface TextLinkProps {
  href: string;
  /** A click anywhere in the table row follows the link. */
  coversRow?: boolean;
  /** Outside a table or a list, only its colour tells that it is a link. */
  standsAlone?: boolean;
  children: ReactNode;
}

export function TextLink({ href, coversRow, standsAlone, children }: TextLinkProps): ReactNode {
  return (
    <Link href={href} className={classes.link} data-covers-row={coversRow} data-stands-alone={standsAlone}>
      {children}
    </Link>
  );
}

/** `isMain` is for the id that a row is about: it is bolder, and needs no icon to say what it is. */
export function IdLink({ kind, id, isMain }: { kind: Kind; id: string; isMain?: boolean }): ReactNode {
  const Picture = kindIcons[kind];
  return (
    <Link href={routes[kind](id)} className={classes.link} data-main={isMain} title={id}>
      {!isMain && <Picture size={14} className={classes.icon} aria-hidden />}
      {id}
    </Link>
  );
}

interface IdLinksProps {
  kind: Kind;
  of: readonly (string | { id: string })[];
  limit?: number;
  /** Where those past the limit are listed. */
  rest?: string;
}

export function IdLinks({ kind, of, limit = 6, rest }: IdLinksProps): ReactNode {
  const ids = of.slice(0, limit).map((each) => (typeof each === 'string' ? each : each.id));
  const left = of.length - limit;
  // Where there is room for one id, there is none for words.
  const more = <Quiet>{limit === 1 ? `+${left}` : `and ${left} more`}</Quiet>;
  if (of.length === 0) return <Quiet>None</Quiet>;
  return (
    <span className={classes.list}>
      {ids.map((id) => (
        <IdLink key={id} kind={kind} id={id} />
      ))}
      {left > 0 && (rest ? <TextLink href={rest}>{more}</TextLink> : more)}
    </span>
  );
}

export function Quiet({ children }: { children: ReactNode }): ReactNode {
  return <span className={classes.quiet}>{children}</span>;
}

/** A description from a schema, which has its `code` in backticks. */
export const withCode = (text = ''): ReactNode =>
  text.split('`').map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part));

/** A name from a config, such as a connector's type. */
export function Tag({ children }: { children: ReactNode }): ReactNode {
  return <code className={classes.tag}>{children}</code>;
}
