import { Button, Group } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useQuery } from 'urql';
import { explain } from '../../api/client';
import { graphql, type ResultOf } from '../../api/graphql';
import { countOf, formatBytes, formatCount } from '../../design/figures';
import { Quiet } from '../../design/links';
import { Loaded } from '../../design/states';
import type { Answer } from '../../api/use-live-query';
import { type FieldPreview, previewFields } from '../datasets/entity-text';
import classes from './nodes.module.css';

export const ResultFields = graphql(`
  fragment NodeResult on NodeResult {
    id
    name
    kind
    size
    columns
    rowCount
  }
`);
export type Result = ResultOf<typeof ResultFields>;

const RowsQuery = graphql(`
  query ResultRows($id: ID!, $skip: Int!) {
    nodeResult(id: $id) {
      rows(first: 50, skip: $skip)
    }
  }
`);

const SHOWN_TEXT = 200_000;

const fileOf = ({ id }: Result): string => `/api/results/${id}`;

const textOf = (cell?: FieldPreview): string =>
  !cell || (!cell.isString && cell.text === 'null') ? '' : cell.text;
const isNumber = ({ text, isString }: FieldPreview): boolean => !isString && Number.isFinite(Number(text));

function Rows({ of: { id, name, columns, rowCount } }: { of: Result }): ReactNode {
  // A page of large rows has fewer, so each page's start is remembered.
  const [starts, setStarts] = useState([0]);
  const skip = starts.at(-1)!;
  const [{ data, error, fetching }] = useQuery({ query: RowsQuery, variables: { id, skip } });
  if (rowCount === 0) return <p className={classes.none}>No rows.</p>;
  return (
    <Loaded
      isAskedOnce
      answer={{
        data: data?.nodeResult.rows.map((row) => previewFields(row, false)),
        error: error && explain(error),
      }}
    >
      {(rows) => {
        const sides = columns.map((column) => {
          const cells = rows.flatMap((row) => row.get(column) ?? []).filter((cell) => textOf(cell) !== '');
          return cells.length > 0 && cells.every(isNumber) ? 'right' : undefined;
        });
        const end = skip + rows.length;
        return (
          <>
            <div className={classes.rows} tabIndex={0} role="group" aria-label={`Rows of ${name}`}>
              <table aria-label={name}>
                <thead>
                  <tr>
                    {columns.map((column, at) => (
                      <th key={column} data-align={sides[at]}>
                        {column}
                      </th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {rows.map((row, line) => (
                    <tr key={line}>
                      {columns.map((column, at) => (
                        <td key={column} data-align={sides[at]}>
                          {textOf(row.get(column))}
                        </td>
                      ))}
                    </tr>
                  ))}
                </tbody>
              </table>
            </div>
            {(skip > 0 || end < rowCount) && (
              <Group justify="flex-end" gap="xs" p={6}>
                <Quiet>
                  {formatCount(skip + 1)} to {formatCount(end)}
                </Quiet>
                <Button
                  size="compact-xs"
                  variant="default"
                  disabled={skip === 0}
                  onClick={() => setStarts(starts.slice(0, -1))}
                >
                  Previous
                </Button>
                <Button
                  size="compact-xs"
                  variant="default"
                  disabled={end >= rowCount}
                  onClick={() => fetching || setStarts([...starts, end])}
                >
                  Next
                </Button>
              </Group>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function Document({ of }: { of: Result }): ReactNode {
  const [answer, setAnswer] = useState<Answer<{ text: string }>>({});
  const url = fileOf(of);
  useEffect(() => {
    fetch(url)
      .then((response) => (response.ok ? response.text() : Promise.reject(new Error())))
      .then(
        (text) => setAnswer({ data: { text } }),
        () => setAnswer({ error: 'The result could not be fetched.' }),
      );
  }, [url]);
  return (
    <Loaded isAskedOnce answer={answer}>
      {({ text }) =>
        of.kind === 'HTML' ? (
          // With nothing allowed it has no origin and runs no script, and the studio's policy keeps it from other sites.
          <iframe className={classes.frame} title={of.name} sandbox="" srcDoc={text} />
        ) : (
          <pre className={classes.text} tabIndex={0}>
            {text.length > SHOWN_TEXT ? `${text.slice(0, SHOWN_TEXT)}\n… The download has the rest.` : text}
          </pre>
        )
      }
    </Loaded>
  );
}

export function NodeResult({ of }: { of: Result }): ReactNode {
  const { name, kind, size, rowCount } = of;
  return (
    <figure className={classes.result}>
      <figcaption>
        <strong>{name}</strong>
        <Quiet>{kind === 'TABLE' ? countOf(rowCount, 'row') : formatBytes(size)}</Quiet>
        <Button
          component="a"
          href={fileOf(of)}
          download
          ml="auto"
          size="compact-xs"
          variant="default"
          aria-label={`Download ${name}`}
          leftSection={<IconDownload size={13} />}
        >
          Download
        </Button>
      </figcaption>
      {kind === 'TABLE' ? (
        <Rows of={of} />
      ) : kind === 'IMAGE' ? (
        // As an image, an SVG runs no script.
        <div className={classes.picture}>
          <img src={fileOf(of)} alt={name} loading="lazy" />
        </div>
      ) : (
        <Document of={of} />
      )}
    </figure>
  );
}
