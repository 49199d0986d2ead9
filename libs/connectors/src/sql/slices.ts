import { type Entity, plainText } from '@tahini/entity';
import { Problem, type SliceKey } from '@tahini/sdk';
import type { Field } from './dialect';
import { columnNamed, findNamed } from './names';
import type { SourceConfig } from './source-options';

function textIn(entity: Entity, column: string): string | undefined {
  const property = Object.hasOwn(entity, column)
    ? column
    : findNamed(
        Object.keys(entity).map((name) => ({ name })),
        column,
      )?.name;
  const value = property === undefined ? null : entity[property]!;
  return value === null ? undefined : plainText(value);
}

export const sliceKeysOf = ({ slice_columns: columns }: SourceConfig): SliceKey[] =>
  columns.map((name) => ({ name, valueIn: (entity) => textIn(entity, name) }));

/** Other types have values that the database would not find by their text, so the rows would be taken for gone. */
export function checkSliceColumns(config: SourceConfig, given: readonly Field[]): void {
  for (const name of config.slice_columns) {
    const { kind } = columnNamed(given, name, 'slice_columns');
    if (kind === 'text' || kind === 'integer') continue;
    throw new Problem('unfit-slice-column', {
      kind: 'unavailable',
      problem: `The column "${name}" of "slice_columns" holds neither text of varying length nor integers.`,
      remedy: 'Choose another, or cast it in a view or a "query".',
    });
  }
}
