import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type pg from 'pg';
import type { Transaction } from './store';

/** The transaction, for work that reads and writes at once. pg wants each statement only when the one before has ended. */
export function oneAtATime(tx: Transaction): Transaction {
  let last: Promise<unknown> = Promise.resolve();
  function query(
    statement: string | pg.QueryConfig | (pg.Submittable & Writable),
    values?: unknown[],
  ): unknown {
    const isStream = typeof statement === 'object' && 'submit' in statement;
    const send = (): Promise<unknown> =>
      isStream ? finished(tx.query(statement)) : tx.query(statement, values);
    last = last.then(send, send);
    if (!isStream) return last;
    // The stream itself tells of a failure.
    last.catch(() => undefined);
    return statement;
  }
  return Object.create(tx, { query: { value: query } }) as Transaction;
}
