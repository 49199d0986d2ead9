import { Datetime, type Entity, getField, plainText, TimeZone, type Value } from '@tahini/entity';
import { Problem } from '@tahini/sdk';
import { compositeId, partsOfId } from '../composite-id';
import { Cells } from './cells';
import type { TableColumn, TableShape, Write } from './dialect';
import { columnNamed, findNamed, keyColumns, listed } from './names';
import type { Session } from './session';
import { columnOf, keyNames, type SinkConfig } from './sink-options';

const MAX_REMEMBERED_NAMES = 1000;

/** A default that calls a function or reads the clock differs each time. */
const MADE_UP = /\w\s*\(|current_|local(time|date)|sys(date|timestamp)|next ?val/i;

const QUOTES_AND_CASTS = /'[^']*'|::[\w ]+\([\d, ]+\)|\b(convert|cast)\(/gi;

const isConstant = ({ fallback, isIdentity }: TableColumn): boolean =>
  !isIdentity && !MADE_UP.test(fallback!.replace(QUOTES_AND_CASTS, ''));

/** A column, and where its value comes from. */
interface Target {
  /** The property. */
  name: string;
  column: TableColumn;
  otherwise?: Value;
}

/** Undefined leaves a cell to the column's default. */
type Row = (string | null | undefined)[];

/** Turns a batch of entities into the rows to delete and to write. */
export class RowMaker {
  /** The key comes first. */
  private readonly targets: Target[];
  private readonly keyCount: number;
  private readonly stamped?: TableColumn;
  private readonly cells: Cells;
  private readonly utcCells: Cells;
  private readonly places = new Map<string, number[]>();

  constructor(
    { zone, dialect }: Session,
    private readonly table: TableShape,
    private readonly config: SinkConfig,
    private readonly log: (message: string) => void,
  ) {
    this.cells = new Cells(zone, dialect.fractionDigits);
    this.utcCells = new Cells(TimeZone.UTC, dialect.fractionDigits);
    const defined = config.schema_definition.map((each) => ({
      name: each.source_property ?? columnOf(each),
      column: columnNamed(table.columns, columnOf(each), 'schema_definition'),
      otherwise: each.default as Value,
    }));
    const key = keyColumns(table.columns, keyNames(config));
    this.stamped = findNamed(table.columns, config.timestamp);
    const others = listed(table.columns, config, log).filter(
      (column) =>
        !column.isComputed &&
        !(column.isIdentity && config.skip_identity_columns) &&
        (defined.length === 0 || column === this.stamped || defined.some((each) => each.column === column)),
    );
    this.keyCount = key.length;
    this.targets = [...new Set([...key, ...others])].map(
      (column) => defined.find((each) => each.column === column) ?? { name: column.name, column },
    );
  }

  /**
   * Of several entities with one key, the last counts. `idIsKey` says whether the `_id` was the key in all that the
   * pipe has written, if it has written any, and comes back with this batch counted.
   */
  make(
    entities: readonly Entity[],
    idIsKey?: boolean,
  ): { deletes: Write; upserts: Write[]; idIsKey?: boolean } {
    const all = entities.map((entity) => ({ entity, values: this.valuesOf(entity) }));
    for (const { entity, values } of all) {
      if (idIsKey === false || entity._deleted === true) continue;
      idIsKey =
        entity._id === compositeId(values.slice(0, this.keyCount).map((each) => plainText(each ?? '')));
    }
    const now = Datetime.of(BigInt(Date.now()) * 1_000_000n)!;
    const stamp = this.stamped && this.utcCells.of(now, this.stamped);
    const [deleted, live] = [new Map<string, Row>(), new Map<string, Row>()];
    for (const { entity, values } of all) {
      const row = this.keyOf(entity, values, idIsKey);
      const key = compositeId(row as string[]);
      const isDeleted = entity._deleted === true;
      (isDeleted ? live : deleted).delete(key);
      (isDeleted ? deleted : live).set(key, row);
      for (let at = this.keyCount; !isDeleted && at < values.length; at++) {
        const { column } = this.targets[at]!;
        row.push(column === this.stamped ? stamp : this.cellOf(values[at], column));
      }
    }
    const key = this.targets.slice(0, this.keyCount).map(({ column }) => column);
    return { deletes: this.write(key, [...deleted.values()]), upserts: this.byShape(live.values()), idIsKey };
  }

  private valuesOf(entity: Entity): (Value | undefined)[] {
    const values = this.targets.map(({ otherwise }) => otherwise ?? undefined) as (Value | undefined)[];
    for (const name in entity) {
      for (const at of this.places.get(name) ?? this.placesOf(name)) {
        const own = this.targets[at]!.name;
        if (own === name || getField(entity, own) === undefined) values[at] = entity[name];
      }
    }
    return values;
  }

  private placesOf(property: string): number[] {
    const named = findNamed(this.targets, property)?.name ?? property;
    const places = this.targets.flatMap(({ name }, at) => (name === named ? at : []));
    if (this.places.size >= MAX_REMEMBERED_NAMES) return places;
    this.places.set(property, places);
    if (places.length === 0 && !/^[_$]/.test(property) && !findNamed(this.table.columns, property))
      this.log(`The property "${property}" has no column, and is not written.`);
    return places;
  }

  private cellOf(value: Value | undefined, column: TableColumn): Row[number] {
    if (value === undefined && this.config.keep_absent_columns) return undefined;
    if (value === undefined) return column.isIdentity || column.fallback !== undefined ? undefined : null;
    return this.cells.of(value, column);
  }

  private keyOf(entity: Entity, values: (Value | undefined)[], idIsKey?: boolean): Row {
    const isBare = entity._deleted === true && values.slice(0, this.keyCount).some((value) => value == null);
    const parts = (isBare && idIsKey && partsOfId(entity._id as string, this.keyCount)) || values;
    const row: Row = [];
    for (let at = 0; at < this.keyCount; at++) {
      const { name, column } = this.targets[at]!;
      const cell = this.cells.of(parts[at] ?? null, column);
      if (cell === null) {
        throw new Problem('missing-key', {
          problem: `The ${isBare ? 'deleted ' : ''}entity has no "${name}", which is part of the table's key.`,
          remedy: `Add it with a transform${isBare ? ', before any "filter"' : ', or set "primary_key"'}.`,
        });
      }
      const isTrimmed = column.kind === 'padded' && this.config.remove_pk_char_trailing_spaces;
      row.push(isTrimmed ? cell.replace(/(?<! ) +$/, '') : cell);
    }
    return row;
  }

  /** Rows that leave the same columns to their defaults share a statement. */
  private byShape(rows: Iterable<Row>): Write[] {
    const columns = this.targets.map(({ column }) => column);
    const shapes = new Map<string, Row[]>();
    for (const row of rows) {
      const shape = row.includes(undefined) ? row.map((cell) => Number(cell === undefined)).join('') : '';
      if (shapes.has(shape)) shapes.get(shape)!.push(row);
      else shapes.set(shape, [row]);
    }
    return [...shapes].map(([shape, same]) => {
      const isGiven = (_: unknown, at: number): boolean => shape[at] !== '1';
      const reset = this.config.keep_absent_columns
        ? []
        : columns.filter((column, at) => !isGiven(column, at) && isConstant(column));
      return this.write(
        columns.filter(isGiven),
        shape ? same.map((row) => row.filter(isGiven)) : same,
        reset,
      );
    });
  }

  private write(columns: TableColumn[], rows: Row[], reset: TableColumn[] = []): Write {
    return { table: this.table, keyCount: this.keyCount, columns, rows: rows as Write['rows'], reset };
  }
}
