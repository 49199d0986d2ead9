/** As `values.flat()`, which is several times slower. */
export function flattened<Item>(values: readonly (Item | Item[])[]): Item[] {
  const items: Item[] = [];
  for (const value of values) {
    if (Array.isArray(value)) for (const item of value) items.push(item);
    else items.push(value);
  }
  return items;
}
