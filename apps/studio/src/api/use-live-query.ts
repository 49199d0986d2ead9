import { useEffect, useState } from 'react';
import { type AnyVariables, type TypedDocumentNode, useClient } from 'urql';
import { onChange } from './changes';
import { explain } from './client';

export interface Answer<Data> {
  data?: Data;
  error?: string;
  /** The error is a lack of permission. */
  isDenied?: boolean;
}

export interface LiveAnswer<Data> extends Answer<Data> {
  /** The variables that it answers, as JSON. They may be earlier ones. */
  question?: string;
}

const shortestRestMs = 400;
const retryMs = 3000;

/**
 * Asks, and asks again after each change in the hub or after a failure. One request is in flight at a time,
 * and a slow one earns a longer rest, so a busy hub is not swamped. The last answer stays until the next is in.
 */
export function useLiveQuery<Data, Variables extends AnyVariables>(
  document: TypedDocumentNode<Data, Variables>,
  variables: Variables,
  /** For an answer that also changes as time passes. */
  everyMs?: number,
): LiveAnswer<Data> {
  const client = useClient();
  const question = JSON.stringify(variables);
  const [answer, setAnswer] = useState<LiveAnswer<Data>>({});

  useEffect(() => {
    let isOpen = true;
    let isBusy = false;
    let isStale = false;

    async function ask(): Promise<void> {
      isStale = true;
      if (isBusy) return;
      isBusy = true;
      while (isStale && isOpen) {
        isStale = false;
        const start = performance.now();
        const { data, error } = await client.query(document, JSON.parse(question) as Variables);
        if (!isOpen) return;
        const isDenied = error?.graphQLErrors[0]?.extensions.kind === 'denied';
        setAnswer((last) => {
          // While the hub is away, the banner says so, and what was on the page is still worth reading.
          const isAway =
            error?.networkError ?? error?.graphQLErrors[0]?.extensions.code === 'postgres-unreachable';
          if (isAway && last.data && last.question === question) return last;
          return error ? { question, error: explain(error), isDenied } : { question, data };
        });
        if (error && !isDenied) isStale = true;
        const restMs = error ? retryMs : Math.max(shortestRestMs, 3 * (performance.now() - start));
        await new Promise((resolve) => setTimeout(resolve, restMs));
      }
      isBusy = false;
    }

    void ask();
    const stopListening = onChange(() => void ask());
    const timer = everyMs === undefined ? undefined : setInterval(() => void ask(), everyMs);
    return () => {
      isOpen = false;
      clearInterval(timer);
      stopListening();
    };
  }, [client, document, question, everyMs]);

  return answer;
}
