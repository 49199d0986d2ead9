const pending = new WeakMap<object, (() => void)[]>();

/** Outside a transaction, it acts at once. */
export function afterCommit(db: object, act: () => void): void {
  if (!pending.get(db)?.push(act)) act();
}

/** `commit` does all the transaction's work. */
export async function committing<Result>(tx: object, commit: () => Promise<Result>): Promise<Result> {
  const acts: (() => void)[] = [];
  pending.set(tx, acts);
  const result = await commit().finally(() => pending.delete(tx));
  for (const act of acts) act();
  return result;
}
