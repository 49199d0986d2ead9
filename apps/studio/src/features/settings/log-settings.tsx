import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { countOf } from '../../design/figures';
import { SearchField } from '../../design/filters';
import { Quiet, Tag, TextLink } from '../../design/links';
import { Fact, Facts, Panel } from '../../design/page';
import { Loaded } from '../../design/states';
import { routes } from '../../routes';
import { useAddress } from '../../use-address';
import { LogView } from '../logs/log-view';

const RetentionQuery = graphql(`
  query Retention {
    retention {
      logDays
      runsPerPipe
    }
  }
`);

export function LogSettings(): ReactNode {
  const { q } = useAddress();
  return (
    <Loaded answer={useLiveQuery(RetentionQuery, {})}>
      {({ retention }) => (
        <>
          <Facts>
            <Fact label="The log is kept for">
              {countOf(retention.logDays, 'day')} <Tag>TAHINI_KEEP_LOG_DAYS</Tag>
            </Fact>
            <Fact label="Each pipe keeps">
              {countOf(retention.runsPerPipe, 'run')} <Tag>TAHINI_KEEP_RUNS</Tag>
            </Fact>
            <Fact label="To change them">
              <Quiet>Set the variable in the hub’s environment, and start it again.</Quiet>
            </Fact>
          </Facts>
          <Panel
            fills
            title="Who changed what"
            toolbar={
              <>
                <TextLink standsAlone href={routes.logs}>
                  The whole log
                </TextLink>
                <SearchField label="Search the changes" />
              </>
            }
          >
            <LogView kinds={['AUDIT']} text={q} narrowedBy={q ? ['q'] : undefined} />
          </Panel>
        </>
      )}
    </Loaded>
  );
}
