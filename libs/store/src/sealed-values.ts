import type { Queryable, Transaction } from './store';

export interface SealedValue {
  systemId: string;
  /** Null for a system's memory. */
  name: string | null;
  sealed: Buffer;
}

/** Until the transaction ends, nothing else can be sealed. */
export async function lockSealedValues(tx: Transaction): Promise<SealedValue[]> {
  await tx.query('lock table secret, system_memory, retired_key in exclusive mode');
  return readSealedValues(tx);
}

export async function readSealedValues(db: Queryable): Promise<SealedValue[]> {
  const { rows } = await db.query<SealedValue>(
    `select system_id as "systemId", name, sealed from secret
     union all select system_id, null, sealed from system_memory where sealed is not null`,
  );
  return rows;
}

export async function replaceSealedValue(
  tx: Transaction,
  { systemId, name, sealed }: SealedValue,
): Promise<void> {
  await (name === null
    ? tx.query('update system_memory set sealed = $2 where system_id = $1', [systemId, sealed])
    : tx.query('update secret set sealed = $2 where system_id = $1 and name = $3', [systemId, sealed, name]));
}

export async function retireKey(tx: Transaction, fingerprint: Buffer, successor: Buffer): Promise<void> {
  await tx.query('insert into retired_key values ($1, $2)', [fingerprint, successor]);
  // The key signed them, so they would be listed and yet not work.
  await tx.query('delete from named_token');
}

/** The fingerprint of the key that replaced this one, if one has. */
export async function findSuccessor(db: Queryable, fingerprint: Buffer): Promise<Buffer | undefined> {
  const { rows } = await db.query<{ successor: Buffer }>(
    'select successor from retired_key where fingerprint = $1',
    [fingerprint],
  );
  return rows[0]?.successor;
}
