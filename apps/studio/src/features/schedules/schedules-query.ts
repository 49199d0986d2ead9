import { graphql, type ResultOf } from '../../api/graphql';
import { RemarkFields } from '../runsets/config-fields';
import { RunsetRunFields } from '../runsets/run-status';

export const SchedulesQuery = graphql(
  `
    query RunsetSchedules {
      schedules: runsetSchedules {
        id
        name
        config
        revision
        runsetId
        cronExpression
        timeZone
        inWords
        isEnabled
        nextRunAt
        workingSetId
        parameters {
          name
          json
        }
        remarks {
          ...Remark
        }
        lastRun {
          ...RunsetRun
        }
      }
      runsets {
        id
        name
        mayRun
      }
      workingSets {
        id
        name
      }
    }
  `,
  [RemarkFields, RunsetRunFields],
);
export type Schedule = ResultOf<typeof SchedulesQuery>['schedules'][number];

export const SaveSchedule = graphql(`
  mutation SaveSchedule($text: String!, $revision: ID) {
    saveSchedule(text: $text, revision: $revision) {
      id
    }
  }
`);
