import { graphql, type ResultOf, type VariablesOf } from '../../api/graphql';

const LogLineFields = graphql(`
  fragment LogLine on LogEntry {
    id
    time
    kind
    change
    path
    message
    pipeId
    runId
    address
    account {
      email
    }
  }
`);
export type LogEntry = ResultOf<typeof LogLineFields>;

const filterVariables = `
  $pipeId: ID, $runId: ID, $kinds: [LogKind!], $changes: [LogChange!], $path: String,
  $since: DateTime, $until: DateTime, $text: String, $exclude: String, $include: String
`;
const filterArguments = `
  pipeId: $pipeId, runId: $runId, kinds: $kinds, changes: $changes, path: $path,
  since: $since, until: $until, text: $text, exclude: $exclude, include: $include
`;

export const LogQuery = graphql(
  `
    query Log(${filterVariables}, $last: Int!, $before: ID, $after: ID) {
      log(${filterArguments}, last: $last, before: $before, after: $after) {
        cursor
        rest
        entries {
          ...LogLine
        }
      }
    }
  `,
  [LogLineFields],
);
export type LogPage = ResultOf<typeof LogQuery>['log'];

export const Logged = graphql(
  `
    subscription Logged(${filterVariables}, $after: ID!) {
      logged(${filterArguments}, after: $after) {
        ...LogLine
      }
    }
  `,
  [LogLineFields],
);

/** The hub applies all of it, so no pattern runs in the page. */
export type LogFilter = Omit<VariablesOf<typeof Logged>, 'after'>;
