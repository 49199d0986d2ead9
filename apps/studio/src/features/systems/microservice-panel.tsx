import { Text } from '@mantine/core';
import { IconBox, IconRefresh } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { useLiveQuery } from '../../api/use-live-query';
import { AskButton } from '../../design/ask-button';
import { formatCount, RelativeTime } from '../../design/figures';
import { SearchField } from '../../design/filters';
import { Quiet, Tag } from '../../design/links';
import { Fact, Facts, Panel } from '../../design/page';
import { Empty, Loaded } from '../../design/states';
import { ContainerLog } from './container-log';
import classes from './status-tab.module.css';

const ContainerQuery = graphql(`
  query Container($id: ID!) {
    container: microserviceContainer(systemId: $id) {
      name
      image
      startedAt
      restarts
    }
    lines: microserviceLog(systemId: $id)
  }
`);
const ReloadMicroservice = graphql(`
  mutation ReloadMicroservice($id: ID!) {
    reloadMicroservice(systemId: $id) {
      state
    }
  }
`);

function RestartButton({ id, label }: { id: string; label: string }): ReactNode {
  const reload = useAction(ReloadMicroservice);
  return (
    <AskButton
      label={label}
      button={{ leftSection: <IconRefresh size={14} /> }}
      title={`${label} ${id}?`}
      confirm={`${label} microservice`}
      onConfirm={() => reload.run({ id })}
    >
      <Text>
        Its image is pulled, and a new container takes the place of any that it has. Requests under way fail,
        and the log starts anew.
      </Text>
    </AskButton>
  );
}

export function MicroservicePanel({ id }: { id: string }): ReactNode {
  const answer = useLiveQuery(ContainerQuery, { id });
  const hasOne = Boolean(answer.data?.container);
  const toolbar = answer.data && (
    <>
      {hasOne && <SearchField label="Search the log" />}
      <RestartButton id={id} label={hasOne ? 'Restart' : 'Start'} />
    </>
  );
  return (
    <Panel fills title="Microservice" toolbar={toolbar}>
      {answer.error ? (
        <Empty icon={IconBox} title="No container to show">
          {answer.error}
        </Empty>
      ) : (
        <Loaded answer={answer}>
          {({ container, lines }) =>
            container ? (
              <>
                <div className={classes.container}>
                  <Facts>
                    <Fact label="Image">
                      <Tag>{container.image}</Tag>
                    </Fact>
                    <Fact label="Container">
                      <Tag>{container.name}</Tag>
                    </Fact>
                    <Fact label="Started">
                      {container.startedAt ? (
                        <RelativeTime of={container.startedAt} />
                      ) : (
                        <Quiet>Not yet</Quiet>
                      )}
                    </Fact>
                    <Fact label="Restarts">{formatCount(container.restarts)}</Fact>
                  </Facts>
                </div>
                <ContainerLog lines={lines} />
              </>
            ) : (
              <Empty icon={IconBox} title="It has no container yet">
                Its log shows here once it has started.
              </Empty>
            )
          }
        </Loaded>
      )}
    </Panel>
  );
}
