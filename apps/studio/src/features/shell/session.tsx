import Router from 'next/router';
import { type ReactNode, useEffect, useReducer, useState } from 'react';
import { type Client, Provider, useClient } from 'urql';
import { auth } from '../../api/auth';
import { announceChange, followChanges } from '../../api/changes';
import { createClient, explain } from '../../api/client';
import { graphql, type ResultOf } from '../../api/graphql';
import { HubRights, RightsFields } from '../../api/rights';
import type { Answer } from '../../api/use-live-query';
import { Loaded } from '../../design/states';
import { openPages, routes } from '../../routes';
import { NoRolePage, type Standing, StandingQuery } from '../account/no-role-page';
import { Shell } from './shell';

const SessionQuery = graphql(
  `
    query Session {
      myRights {
        ...Rights
      }
      me {
        id
        email
      }
      runCursor
      log(last: 1) {
        cursor
      }
    }
  `,
  [RightsFields],
);
type Opened = ResultOf<typeof SessionQuery>;

/** An account with no role gets no data, and is asked about again until it has one. */
type Opening = Answer<Opened> & { waiting?: Standing };

const retryMs = 2000;

/** Goes to the login page if the login has ended. Throws if the hub is away. */
async function checkLogin(): Promise<boolean> {
  const { isLoggedIn, needsSetup } = await auth.status();
  if (!isLoggedIn && !openPages.includes(Router.pathname)) {
    const here = location.pathname + location.search;
    await Router.replace(
      needsSetup ? routes.setup : routes.login(here === routes.overview ? undefined : here),
    );
  }
  return isLoggedIn;
}

async function open(client: Client): Promise<Opening> {
  try {
    if (!(await checkLogin())) return {};
  } catch (error) {
    return { error: (error as Error).message };
  }
  const profile = (await client.query(StandingQuery, {})).data?.profile;
  if (profile?.roles.length === 0) return { waiting: profile };
  const { data, error } = await client.query(SessionQuery, {});
  return error ? { error: explain(error) } : { data };
}

/** No page asks anything before the cursors are in, so no change can fall between its answer and the subscriptions. */
function useOpened(): Opening {
  const client = useClient();
  const [answer, setAnswer] = useState<Opening>({});

  useEffect(() => {
    if (answer.data)
      return followChanges(client, { run: answer.data.runCursor, log: answer.data.log.cursor });
    const timer = setTimeout(
      () => void open(client).then(setAnswer),
      answer.error || answer.waiting ? retryMs : 0,
    );
    return () => clearTimeout(timer);
  }, [client, answer]);

  return answer;
}

function OpenSession({ isConnected, children }: { isConnected: boolean; children: ReactNode }): ReactNode {
  const opening = useOpened();
  if (opening.waiting) return <NoRolePage {...opening.waiting} />;
  return (
    <Loaded answer={opening}>
      {({ me, myRights }) => (
        <HubRights first={myRights}>
          <Shell email={me.email} isConnected={isConnected}>
            {children}
          </Shell>
        </HubRights>
      )}
    </Loaded>
  );
}

/** Everything behind the login. */
export function Session({ children }: { children: ReactNode }): ReactNode {
  const [isConnected, setIsConnected] = useState(true);
  const [roleChanges, countRoleChange] = useReducer((count: number) => count + 1, 0);
  const [client] = useState(() =>
    createClient({
      onConnection: setIsConnected,
      onRolesChanged: countRoleChange,
      onDoubt: () => void checkLogin().catch(() => undefined),
    }),
  );
  // A schedule moves on while the hub is away, and that is no event.
  useEffect(() => {
    if (isConnected) announceChange();
  }, [isConnected]);

  return (
    <Provider value={client}>
      <OpenSession key={roleChanges} isConnected={isConnected}>
        {children}
      </OpenSession>
    </Provider>
  );
}
