import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type pg from 'pg';
import { endOf } from './copy-out';
import type { Transaction } from './store';

/** The transaction, for work that reads and writes at once. pg wants each statement only when the one before has ended. */
export function oneAtATime(tx: Transaction): Transaction {
  let last: Promise<unknown> = Promise.resolve();
  function query(
    statement: string | pg.QueryConfig | pg.Query | (pg.Submittable & Writable),
    values?: unknown[],
  ): unknown {
    const isStream = statement instanceof Writable;
    const send = (): Promise<unknown> =>
      isStream ? finished(tx.query(statement)) : endOf(tx.query(statement as pg.QueryConfig, values));
    last = last.then(send, send);
    if (!isStream) return last;
    // The stream itself tells of a failure.
    last.catch(() => undefined);
    return statement;
  }
  return Object.create(tx, { query: { value: query } }) as Transaction;
}
