import { graphql, type ResultOf } from '../../api/graphql';
import { ChangeFields, MirrorFields } from '../nodes/mirroring';
import { RemarkFields } from './config-fields';
import { RunsetRunFields } from './run-status';

export const RunsetQuery = graphql(
  `
    query Runset($id: ID!) {
      runset(id: $id) {
        id
        name
        description
        config
        revision
        workingSetId
        mayRun
        ...Mirrors
        remarks {
          ...Remark
        }
        lastRun {
          ...RunsetRun
        }
      }
      mirrorChanges(runsetId: $id) {
        ...MirrorChange
      }
      workingSets {
        id
        name
      }
    }
  `,
  [ChangeFields, MirrorFields, RemarkFields, RunsetRunFields],
);
export type Runset = NonNullable<ResultOf<typeof RunsetQuery>['runset']>;
export type WorkingSets = ResultOf<typeof RunsetQuery>['workingSets'];

export const SaveRunset = graphql(`
  mutation SaveRunset($text: String!, $revision: ID) {
    saveRunset(text: $text, revision: $revision) {
      id
      revision
    }
  }
`);
