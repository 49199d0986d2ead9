import Head from 'next/head';
import Link from 'next/link';
import { Fragment, type ReactNode } from 'react';
import { useAddress } from '../use-address';
import classes from './page.module.css';

export function PageTitle({ children }: { children: string }): ReactNode {
  return (
    <Head>
      <title>{`${children} · Tahini`}</title>
    </Head>
  );
}

interface PageProps {
  title: string;
  parent?: { label: string; href: string };
  badge?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, badge, description, actions, children }: PageProps): ReactNode {
  return (
    <div className={classes.page}>
      <PageTitle>{title}</PageTitle>
      <header className={classes.header}>
        <div className={classes.heading}>
          <div className={classes.titleRow}>
            {parent && (
              <Link href={parent.href} className={classes.parent}>
                {parent.label}
              </Link>
            )}
            <h1 title={title}>{title}</h1>
            {badge}
          </div>
          {description && <p>{description}</p>}
        </div>
        <div className={classes.actions}>{actions}</div>
      </header>
      {children}
    </div>
  );
}

interface PanelProps {
  title?: string;
  toolbar?: ReactNode;
  /** Takes the height that the page has left. */
  fills?: boolean;
  children?: ReactNode;
}

export function Panel({ title, toolbar, fills, children }: PanelProps): ReactNode {
  return (
    <section className={classes.panel} data-fills={fills} aria-label={title}>
      {(title ?? toolbar) && (
        <header>
          {title && <h2>{title}</h2>}
          {toolbar}
        </header>
      )}
      {children}
    </section>
  );
}

/** Panels side by side, in the height that the page has left. */
export function Columns({ widths, children }: { widths: string; children: ReactNode }): ReactNode {
  return (
    <div className={classes.columns} style={{ gridTemplateColumns: widths }}>
      {children}
    </div>
  );
}

export function Facts({ children }: { children: ReactNode }): ReactNode {
  return <dl className={classes.facts}>{children}</dl>;
}

export function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

interface Tab {
  id: string;
  label: string;
  view: ReactNode;
}

/**
 * The tabs, and the view of the one in the address, or else of the first. False leaves one out. They are links, and one
 * tab's filters do not follow to the next.
 */
export function TabbedViews({ tabs }: { tabs: (Tab | false)[] }): ReactNode {
  const { tab } = useAddress();
  const shown = tabs.filter((each) => each !== false);
  const current = shown.find(({ id }) => id === tab) ?? shown[0]!;
  return (
    <>
      <nav className={classes.tabs} aria-label="Tabs">
        {shown.map(({ id, label }, index) => (
          <Link
            key={id}
            href={`${location.pathname}?tab=${id}`}
            shallow
            data-shortcut={index < 9 ? index + 1 : undefined}
            aria-current={id === current.id ? 'page' : undefined}
          >
            {label}
          </Link>
        ))}
      </nav>
      <Fragment key={current.id}>{current.view}</Fragment>
    </>
  );
}
