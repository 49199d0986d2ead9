import { AsyncLocalStorage } from 'node:async_hooks';

/** One call that may change something. Whichever code writes its audit entry, the entry gets its address. */
export interface AuditScope {
  address?: string;
  requestId?: string;
  hasEntry?: boolean;
}

const scopes = new AsyncLocalStorage<AuditScope>();
const open = new Set<AuditScope | undefined>();

/** A timer that a call has started outlives the call, and is not its doing. */
export const currentAuditScope = (): AuditScope | undefined =>
  open.has(scopes.getStore()) ? scopes.getStore() : undefined;

export async function inAuditScope<Result>(scope: AuditScope, work: () => Promise<Result>): Promise<Result> {
  open.add(scope);
  try {
    return await scopes.run(scope, work);
  } finally {
    open.delete(scope);
    // While it is enabled, every promise of the thread pays for it.
    if (open.size === 0) scopes.disable();
  }
}
