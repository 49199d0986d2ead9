/** The stem itself if it is free, and otherwise the stem with a number. */
export function freeId(stem: string, taken: readonly unknown[]): string {
  let id = stem;
  for (let number = 2; taken.includes(id); number++) id = `${stem}-${number}`;
  return id;
}
