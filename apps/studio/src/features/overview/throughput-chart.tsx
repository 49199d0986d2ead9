import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql';
import { useLiveQuery } from '../../api/use-live-query';
import { countOf, formatCount } from '../../design/figures';
import { ChoiceFilter } from '../../design/filters';
import { Panel } from '../../design/page';
import { Loaded } from '../../design/states';
import { periods, type Series, SpanChart, summed, sumOf, usePeriod } from './span-chart';

const ThroughputQuery = graphql(`
  query Throughput($minutes: Int!, $last: Int!) {
    throughput(minutes: $minutes, last: $last) {
      start
      entitiesRead
      entitiesWritten
      runs
      failedRuns
    }
  }
`);
type Span = ResultOf<typeof ThroughputQuery>['throughput'][number];

const renewMs = 20_000;

const series: Series<Span>[] = [
  summed('read', 'var(--read)', (span) => span.entitiesRead),
  summed('written', 'var(--paste)', (span) => span.entitiesWritten),
  {
    isMark: true,
    colour: 'var(--bad)',
    countOf: (span) => span.failedRuns,
    describe: (spans) =>
      `${formatCount(sumOf(spans, (span) => span.failedRuns))} of ${countOf(
        sumOf(spans, (span) => span.runs),
        'run',
      )} failed`,
  },
];

export function ThroughputChart(): ReactNode {
  const period = usePeriod();
  const answer = useLiveQuery(ThroughputQuery, { minutes: period.minutes, last: period.last }, renewMs);
  return (
    <Panel title="Throughput" toolbar={<ChoiceFilter label="Period" param="period" choices={periods} />}>
      <Loaded answer={answer}>
        {({ throughput }) => (
          <SpanChart
            label="Entities read and written"
            unit={`per ${period.per}`}
            spans={throughput}
            period={period}
            series={series}
          />
        )}
      </Loaded>
    </Panel>
  );
}
