import { findNodeAtOffset, getNodePath, type JSONPath } from 'jsonc-parser';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { type Client, useClient } from 'urql';
import { explain } from '../../api/client';
import { graphql, type ResultOf } from '../../api/graphql';
import { type Finding, FindingFields } from '../editor/findings';
import { ReadSample } from '../preview/use-preview';
import { descend, treeOf } from '../editor/json-edits';
import { type ChainPipe, columnsOf, feeds } from './chain';
import { typeOf } from './parts';

const CheckQuery = graphql(
  `
    query CheckInChain($text: String!, $beside: [String!]!) {
      checkConfig(text: $text, beside: $beside) {
        ...FindingFields
      }
    }
  `,
  [FindingFields],
);
const StepsQuery = graphql(`
  query Steps($text: String!, $mayRead: Boolean!, $name: String, $input: String) {
    preview(text: $text, mayRead: $mayRead, name: $name, input: $input, bySteps: true) {
      state
      message
      names
      name
      input
      output
      notes
      steps {
        offset
        output
      }
      failure {
        message
      }
    }
  }
`);
type Shown = Partial<ResultOf<typeof StepsQuery>['preview']>;

/** What passes between two parts: entities, or else why there are none. */
export interface Passing {
  entities?: string[];
  brief?: string;
  message?: string | null;
  hasFailed?: boolean;
}

/** What the hub says of a pipe's text. */
export interface Trial {
  text: string;
  findings?: (Finding & { at: JSONPath })[];
  /** One for each edge. */
  edges: Passing[];
  names: string[];
  name?: string | null;
  notes: string[];
  /** The pipe whose output this one was given. */
  fedBy?: string;
}

const AFTER_TYPING_MS = 200;
const BRIEFS = {
  READY: 'Nothing arrives',
  INVALID: 'Waits for a valid config',
  UNREAD: 'Not read yet',
  EMPTY: 'No entities',
  FAILED: 'No sample',
};

/** An entity that a rule has filtered out goes on only as a mark. */
const isLive = (json: string): boolean => {
  const entity = treeOf(json);
  return ['_filtered', '_deleted'].every((key) => descend(entity, key)?.value !== true);
};

function edgesOf(
  { parts }: ChainPipe,
  { state = 'FAILED', message, input, output, steps, failure }: Shown,
): Passing[] {
  const edges: Passing[] = [];
  for (const [at, { role, node }] of parts.slice(0, -1).entries()) {
    const step = steps?.findLast(
      ({ offset }) => node && offset >= node.offset && offset < node.offset + node.length,
    );
    const isLast = at === parts.length - 2;
    const previous = edges.at(-1);
    const entities = isLast && !failure ? output : role === 'source' ? [input!] : step?.output;
    if (!input) edges.push({ brief: BRIEFS[state], message });
    else if (failure && (isLast || !entities))
      edges.push(
        previous?.brief
          ? { brief: 'Not reached' }
          : { brief: 'Fails', message: failure.message, hasFailed: true },
      );
    // A condition may choose an empty list of transforms.
    else edges.push({ entities: entities?.filter(isLive) ?? previous?.entities });
  }
  return edges;
}

/** A pipe that reads all of one dataset is tried on what the pipe before it gives, saved or not. */
function feederOf(pipe: ChainPipe, pipes: ChainPipe[]): ChainPipe | undefined {
  const [source] = pipe.parts;
  if (!source || typeOf(source) !== 'dataset' || descend(source.node, 'subset')) return undefined;
  return pipes.find((other) => feeds(other, pipe));
}

async function check(client: Client, text: string, beside: string[]): Promise<Trial['findings']> {
  const tree = treeOf(text);
  const { data } = await client.query(CheckQuery, { text, beside });
  return data?.checkConfig.map((finding) => {
    const node = tree && findNodeAtOffset(tree, finding.offset ?? 0);
    return { ...finding, at: node ? getNodePath(node) : [] };
  });
}

async function preview(
  client: Client,
  asked: { text: string; mayRead: boolean; name?: string; input?: string },
): Promise<Shown> {
  const { data, error } = await client.query(StepsQuery, asked);
  return data?.preview ?? { message: error && explain(error) };
}

export interface Trials {
  of: Map<string, Trial>;
  choose: (pipeId: string, name: string) => void;
  /** Reads the pipe's source anew, even if that may change something there. */
  read: (pipe: ChainPipe) => void;
  isReading: boolean;
}

/** Checks each pipe, and follows one entity down the chain. A source is called for a saved text or on request, never for typing. */
export function useTrials(pipes: ChainPipe[]): Trials {
  const client = useClient();
  const [trials, setTrials] = useState(new Map<string, Trial>());
  const [names, setNames] = useState(new Map<string, string>());
  const [reading, setReading] = useState<{ text?: string; error?: string; isBusy?: boolean }>({});
  const previews = useRef(new Map<string, { question: string; shown: Shown }>());
  const inFlight = useRef(Promise.resolve());

  const tryAll = useEffectEvent(async (isNewest: () => boolean) => {
    const done = new Map<string, Trial>();
    const changed = pipes.filter(({ text, saved }) => text !== saved?.config);
    for (const pipe of columnsOf(pipes).flat()) {
      if (!isNewest()) return;
      const { id, text } = pipe;
      const feeder = feederOf(pipe, pipes);
      const arriving = feeder && done.get(feeder.id)?.edges.at(-1)?.entities;
      const isAsked = reading.text === text;
      const asked = {
        text,
        mayRead: (!pipe.isReadOnly && !changed.includes(pipe)) || (isAsked && !reading.error),
        name: names.get(id),
        input: arriving?.[0],
      };
      const question = JSON.stringify(asked);
      const last = previews.current.get(id);
      const [findings, shown]: [Trial['findings'], Shown] = await Promise.all([
        check(
          client,
          text,
          changed.filter((other) => other !== pipe).map((other) => other.text),
        ),
        arriving?.length === 0
          ? ({
              state: 'READY',
              message: `Nothing comes out of "${feeder!.id}" for this entity.`,
            } satisfies Shown)
          : last?.question === question && last.shown.input
            ? last.shown
            : preview(client, asked),
      ]);
      if (arriving?.length !== 0) previews.current.set(id, { question, shown });
      const edges = edgesOf(
        pipe,
        isAsked && reading.error && !shown.input ? { message: reading.error } : shown,
      );
      const trial = {
        text,
        findings,
        edges,
        names: shown.names ?? [],
        name: shown.name,
        notes: shown.notes ?? [],
        fedBy: arriving && feeder.id,
      };
      done.set(id, trial);
      setTrials((earlier) => new Map(earlier).set(id, trial));
    }
  });

  const question = JSON.stringify(pipes.map(({ text, saved }) => [text, saved?.revision]));
  useEffect(() => {
    let isNewest = true;
    const timer = setTimeout(
      () => void (inFlight.current = inFlight.current.then(() => tryAll(() => isNewest))),
      AFTER_TYPING_MS,
    );
    return () => {
      isNewest = false;
      clearTimeout(timer);
    };
  }, [question, names, reading]);

  async function read({ text }: ChainPipe): Promise<void> {
    if (reading.isBusy) return;
    setReading({ isBusy: true });
    const { error } = await client.mutation(ReadSample, { text });
    previews.current.clear();
    setReading({ text, error: error && explain(error) });
  }

  return {
    of: trials,
    choose: (id, name) => setNames(new Map(names).set(id, name)),
    read: (pipe) => void read(pipe),
    isReading: !!reading.isBusy,
  };
}

export const findingsAt = (trial: Trial | undefined, path: JSONPath): NonNullable<Trial['findings']> =>
  trial?.findings?.filter(({ at }) => path.every((step, depth) => at[depth] === step)) ?? [];
