import { Button } from '@mantine/core';
import Link from 'next/link';
import Router from 'next/router';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql';
import { May } from '../../api/rights';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { DeleteButton } from '../../design/delete-button';
import { IdLinks } from '../../design/links';
import { Page, TabbedViews } from '../../design/page';
import { Loaded, NotFound } from '../../design/states';
import { lists, routes } from '../../routes';
import { useAddress } from '../../use-address';
import { setDraft } from '../editor/drafts';
import { ConfigHistory } from '../history/config-history';
import { Ends } from './ends';
import { MappingQuery, type SavedMapping, systemLabel, systemsOf } from './saved-mapping';
import { useSides, Workspace } from './workspace';

const DeleteMapping = graphql(`
  mutation DeleteMapping($id: ID!, $revision: ID) {
    deleteMapping(id: $id, revision: $revision)
  }
`);

function Focused({ saved }: { saved: SavedMapping }): ReactNode {
  const heading = (
    <h2>
      <Ends of={saved} />
    </h2>
  );
  return <Workspace {...useSides(systemsOf(saved), saved)} saved={saved} heading={heading} />;
}

function MappingView({ saved }: { saved: SavedMapping }): ReactNode {
  const { id, revision, pipes } = saved;
  const { from, to } = systemsOf(saved);
  const remove = useAction(DeleteMapping, () => {
    setDraft(undefined);
    void Router.push(routes.mappings);
  });
  const users = pipes.filter(({ mappingIds }) => mappingIds.includes(id));
  const actions = (
    <>
      <Button component={Link} href={routes.mappingsBetween(from, to, id)} variant="default">
        {from === to
          ? `All mappings within ${systemLabel(from)}`
          : `All mappings from ${systemLabel(from)} to ${systemLabel(to)}`}
      </Button>
      <May onHub to="write_config">
        <DeleteButton
          kind="mapping"
          name={id}
          isBlocked={users.length > 0}
          onDelete={() => remove.run({ id, revision })}
        >
          {users.length > 0 ? (
            <>
              Change or delete the pipes that run it first: <IdLinks kind="pipe" of={users} />
            </>
          ) : (
            'No pipe runs it, and no data is deleted.'
          )}
        </DeleteButton>
      </May>
    </>
  );
  return (
    <Page title={id} parent={lists.mappings} description={saved.description ?? saved.name} actions={actions}>
      <TabbedViews
        tabs={[
          { id: 'editor', label: 'Editor', view: <Focused key={`${from}/${to}`} saved={saved} /> },
          { id: 'history', label: 'History', view: <ConfigHistory kind="MAPPING" id={id} /> },
        ]}
      />
    </Page>
  );
}

export function MappingPage(): ReactNode {
  const { id = '' } = useAddress();
  return (
    <Loaded answer={useLiveQuery(MappingQuery, { id })}>
      {({ mapping }) =>
        mapping ? (
          <MappingView key={mapping.id} saved={mapping} />
        ) : (
          <NotFound what={`mapping “${id}”`} list={lists.mappings} />
        )
      }
    </Loaded>
  );
}
