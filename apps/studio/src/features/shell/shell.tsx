import { Kbd, Loader, Modal } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { type Icon, IconKeyboard, IconLayoutSidebar, IconSearch } from '@tabler/icons-react';
import Link from 'next/link';
import { useRouter } from 'next/router';
import { type ReactNode, useEffect, useState } from 'react';
import { Logo } from '../../design/logo';
import { routes } from '../../routes';
import { AccountMenu } from '../account/account-menu';
import { LeaveGuard } from '../editor/leave-guard';
import { Palette } from '../palette/palette';
import { CrashGuard } from './crash-guard';
import { type Place, settings, usePlaces } from './places';
import { usePreference } from './preferences';
import classes from './shell.module.css';
import { ShortcutList } from './shortcut-list';
import { useOutage } from './use-outage';
import { useShortcuts } from './use-shortcuts';

function NavLink({ label, href, icon: Picture, shortcut, also }: Place): ReactNode {
  const { pathname } = useRouter();
  const isCurrent = [href, `${href}/[id]`, also].includes(pathname);
  return (
    <Link
      href={href}
      className={classes.item}
      title={label}
      data-shortcut={shortcut}
      aria-current={isCurrent ? 'page' : undefined}
    >
      <Picture size={18} stroke={1.7} aria-hidden />
      <span>{label}</span>
    </Link>
  );
}

interface NavButtonProps {
  label: string;
  icon: Icon;
  shortcut: string;
  onClick: () => void;
}

function NavButton({ label, icon: Picture, shortcut, onClick }: NavButtonProps): ReactNode {
  return (
    <button type="button" className={classes.item} title={label} data-shortcut={shortcut} onClick={onClick}>
      <Picture size={18} stroke={1.7} aria-hidden />
      <span>{label}</span>
      <Kbd size="xs" ml="auto" aria-hidden>
        {shortcut}
      </Kbd>
    </button>
  );
}

export function Shell({
  email,
  isConnected,
  children,
}: {
  email: string;
  isConnected: boolean;
  children: ReactNode;
}): ReactNode {
  const { asPath } = useRouter();
  const outage = useOutage(isConnected);
  const places = usePlaces();
  const [open, setOpen] = useState<'palette' | 'shortcuts'>();
  const [isNarrow, setIsNarrow] = usePreference('narrow-sidebar');
  const [ignoresKeys] = usePreference('ignores-keys');
  const [avoidsRedGreen] = usePreference('avoids-red-green');
  const close = (): void => setOpen(undefined);
  useShortcuts(!ignoresKeys);
  useHotkeys([['mod+K', () => setOpen(open === 'palette' ? undefined : 'palette')]], [], true);
  useEffect(
    () => void document.documentElement.toggleAttribute('data-avoids-red-green', avoidsRedGreen),
    [avoidsRedGreen],
  );

  return (
    <div className={classes.shell}>
      <button type="button" className={classes.skip} onClick={() => document.querySelector('main')?.focus()}>
        Skip to the page
      </button>
      <nav className={classes.sidebar} aria-label="Main" data-narrow={isNarrow || undefined}>
        <Link href={routes.overview} className={classes.home}>
          <Logo />
        </Link>
        <NavButton label="Search" icon={IconSearch} shortcut="/" onClick={() => setOpen('palette')} />
        {places.map((place) => (
          <NavLink key={place.href} {...place} />
        ))}
        <div className={classes.foot}>
          <NavButton
            label="Shortcuts"
            icon={IconKeyboard}
            shortcut="?"
            onClick={() => setOpen('shortcuts')}
          />
          <NavButton
            label={isNarrow ? 'Unfold' : 'Fold'}
            icon={IconLayoutSidebar}
            shortcut="["
            onClick={() => setIsNarrow(!isNarrow)}
          />
          <NavLink {...settings} />
          <AccountMenu email={email} className={classes.item} />
        </div>
      </nav>
      <main className={classes.main} tabIndex={-1}>
        {(outage || !isConnected) && (
          <div className={classes.banner} role="status">
            <Loader size={13} color="var(--on-paste)" />
            {outage ?? 'The connection to the hub is lost. Reconnecting… What you see may be out of date.'}
          </div>
        )}
        <CrashGuard address={asPath}>{children}</CrashGuard>
      </main>
      {open === 'palette' && <Palette onClose={close} />}
      <Modal opened={open === 'shortcuts'} size={720} title="Keyboard shortcuts" onClose={close}>
        <ShortcutList />
      </Modal>
      <LeaveGuard />
    </div>
  );
}
