import { useVirtualizer } from '@tanstack/react-virtual';
import { Text, VisuallyHidden } from '@mantine/core';
import { IconArrowDown, IconArrowUp } from '@tabler/icons-react';
import { type KeyboardEvent, type ReactNode, useRef } from 'react';
import { changeAddress, useAddress } from '../use-address';
import classes from './data-table.module.css';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  width?: number | string;
  align?: 'right';
  /** The title is only for screen readers, as over a column of buttons. */
  isUntitled?: boolean;
  /** In place of the title. */
  header?: ReactNode;
  /** A click on the title sorts by this: text from A, and numbers from the largest. */
  sortKey?: (row: Row) => string | number;
}

interface DataTableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  keyOf: (row: Row) => string;
  selectedKey?: string;
  rowHeight?: number;
  /** For a short list whose cells explain themselves. Screen readers still get the titles. */
  hidesTitles?: boolean;
}

const sortName = (title: string): string => title.toLowerCase().replaceAll(' ', '-');
const { compare } = new Intl.Collator('en', { numeric: true });

/** `sort` names a column, with a minus before it for the reverse order. */
function sorted<Row>(rows: readonly Row[], columns: Column<Row>[], sort = ''): readonly Row[] {
  const keyOf = columns.find(({ title }) => sortName(title) === sort.replace(/^-/, ''))?.sortKey;
  if (!keyOf) return rows;
  const sign = sort.startsWith('-') ? -1 : 1;
  return rows
    .map((row) => ({ row, key: keyOf(row) }))
    .sort(
      (a, b) => sign * (typeof a.key === 'string' ? compare(a.key, String(b.key)) : Number(b.key) - a.key),
    )
    .map(({ row }) => row);
}

function Title<Row>({ column, sample }: { column: Column<Row>; sample?: Row }): ReactNode {
  const { sort } = useAddress();
  const { title, width, align, isUntitled, header, sortKey } = column;
  const name = sortName(title);
  const isSorted = sortKey && sample && (sort === name || sort === `-${name}`);
  const ascends = isSorted && (typeof sortKey(sample) === 'string') === (sort === name);
  const Arrow = ascends ? IconArrowUp : IconArrowDown;
  return (
    <th
      data-align={align}
      style={{ width }}
      aria-sort={isSorted ? (ascends ? 'ascending' : 'descending') : undefined}
    >
      {sortKey ? (
        <button
          type="button"
          className={classes.sort}
          onClick={() => changeAddress({ sort: sort === name ? `-${name}` : name })}
        >
          {title}
          {isSorted && <Arrow size={12} aria-hidden />}
        </button>
      ) : (
        (header ?? (isUntitled ? <VisuallyHidden>{title}</VisuallyHidden> : title))
      )}
    </th>
  );
}

const rowSteps: Partial<Record<string, 'nextElementSibling' | 'previousElementSibling'>> = {
  ArrowDown: 'nextElementSibling',
  ArrowUp: 'previousElementSibling',
};

/** The arrows move the focus within a column. */
function moveFocus(event: KeyboardEvent): void {
  const [step, cell] = [rowSteps[event.key], (event.target as Element).closest('td')];
  const row = step && cell?.parentElement?.[step];
  const next =
    row?.children[cell!.cellIndex]?.querySelector<HTMLElement>('a, button, input') ?? row?.querySelector('a');
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/** Draws only the rows in view, so its cost does not grow with the list. */
export function DataTable<Row>({
  label,
  columns,
  rows: given,
  keyOf,
  selectedKey,
  rowHeight = 40,
  hidesTitles,
}: DataTableProps<Row>): ReactNode {
  const rows = sorted(given, columns, useAddress().sort);
  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- React Compiler is not in use.
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 12,
  });
  const items = virtualizer.getVirtualItems();

  return (
    <div ref={scroller} className={classes.scroller} tabIndex={0}>
      <table className={classes.table} aria-label={label} aria-rowcount={rows.length + 1}>
        <thead data-hidden={hidesTitles}>
          <tr>
            {columns.map((column, index) => (
              <Title key={index} column={column} sample={rows[0]} />
            ))}
          </tr>
        </thead>
        <tbody onKeyDown={moveFocus}>
          <tr aria-hidden style={{ height: items[0]?.start ?? 0 }} />
          {items.map(({ index }) => {
            const row = rows[index] as Row;
            const key = keyOf(row);
            return (
              <tr
                key={key}
                aria-rowindex={index + 2}
                aria-current={key === selectedKey || undefined}
                style={{ height: rowHeight }}
              >
                {columns.map(({ cell, align }, column) => (
                  <td key={column} data-align={align}>
                    {cell(row)}
                  </td>
                ))}
              </tr>
            );
          })}
          <tr aria-hidden style={{ height: virtualizer.getTotalSize() - (items.at(-1)?.end ?? 0) }} />
        </tbody>
      </table>
    </div>
  );
}

/** What a row is about, where that is no link. */
export function RowName({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text span inherit fw={580}>
      {children}
    </Text>
  );
}

/** A cell with a quieter second line. */
export function TwoLines({ children, below }: { children: ReactNode; below: ReactNode }): ReactNode {
  return (
    <div className={classes.twoLines}>
      <div>{children}</div>
      {below && <div title={typeof below === 'string' ? below : undefined}>{below}</div>}
    </div>
  );
}

/** Text that may take a row's second line. */
export function Wrapped({ children }: { children: string }): ReactNode {
  return (
    <span className={classes.wrapped} title={children}>
      {children}
    </span>
  );
}
