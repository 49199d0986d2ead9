import Router, { useRouter } from 'next/router';

/** The address holds the state of each view, so that it survives a reload and can be shared. */
export function useAddress(): Partial<Record<string, string>> {
  const { query } = useRouter();
  return Object.fromEntries(Object.entries(query).map(([name, value]) => [name, [value].flat()[0]]));
}

export type AddressChanges = Record<string, string | null>;

/** The present address with some parameters set, or removed where the value is empty. */
export function addressWith(changes: AddressChanges): string {
  const url = new URL(Router.asPath, location.origin);
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url.pathname + url.search;
}

let isLeaving = false;
Router.events.on('routeChangeStart', (_, { shallow }: { shallow: boolean }) => (isLeaving = !shallow));
for (const end of ['beforeHistoryChange', 'routeChangeError'] as const)
  Router.events.on(end, () => (isLeaving = false));

/** While another page loads, it does nothing: a late scroll or search would cancel the click that leads there. */
export function changeAddress(changes: AddressChanges): void {
  if (!isLeaving) void Router.replace(addressWith(changes), undefined, { shallow: true });
}
