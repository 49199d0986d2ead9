import type { FilledNode } from '@tahini/config';
import { COMMAND_CALLER_ID } from '@tahini/keys';
import { type Actor, HUB, onDataset, onSystem, quotedResource, type Rights, ROLE } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import type { User } from '@tahini/sdk';
import { type ActsAs, findAccountFacts, type Queryable } from '@tahini/store';

const COMMAND: User = { id: COMMAND_CALLER_ID, name: 'Command line', email: null };

/** Without an account, it is the command line or the project folder. */
export async function userOf(db: Queryable, id: string = COMMAND_CALLER_ID): Promise<User> {
  const account = await findAccountFacts(db, id);
  return account ? { id, name: account.name || account.email, email: account.email } : { ...COMMAND, id };
}

/** With no more than the roles that the account has now. */
export async function actorOf(db: Queryable, { id, roles }: ActsAs): Promise<Actor> {
  if (id === COMMAND_CALLER_ID) return { id, roles: roles ?? [ROLE.administrator] };
  const account = await findAccountFacts(db, id);
  if (account) return { id, roles: roles ?? account.roles, ownerRoles: account.roles };
  throw new Problem('owner-deleted', {
    kind: 'denied',
    problem: 'The account that the run acts as has been deleted.',
    remedy: 'A schedule acts as whoever last changed it.',
  });
}

/** What a node says and writes may hold anything that it has read. */
export const maySee = (rights: Rights, quotes: readonly string[]): boolean =>
  rights.may('read_data') && quotes.every((quote) => rights.may('read_data', quotedResource(quote)));

export function requireSight(rights: Rights, quotes: readonly string[], purpose?: string): void {
  rights.require('read_data', HUB, purpose);
  for (const quote of quotes) rights.require('read_data', quotedResource(quote), purpose);
}

/** Like a pusher, a node may be run by someone who may not choose what it writes. */
export function requireRunning(
  rights: Rights,
  { id, systemId, reads }: Pick<FilledNode, 'id' | 'systemId' | 'reads'>,
  who = 'Running',
): void {
  const purpose = `${who} the step "${id}"`;
  rights.require('run_pump_operation', systemId === undefined ? HUB : onSystem(systemId), purpose);
  for (const { datasetId } of reads) rights.require('read_data', onDataset(datasetId), purpose);
}
