import { AddLogChanges } from './add-log-changes';
import { AddRunSlices } from './add-run-slices';
import { CreateMonitoring } from './create-monitoring';
import { CreateAccounts } from './create-accounts';
import { CreateConfigHistory } from './create-config-history';
import { CreateHub } from './create-hub';
import { CreateNodes } from './create-nodes';
import { CreateRoles } from './create-roles';
import { CreateRunTotals } from './create-run-totals';
import { CreateRunsets } from './create-runsets';
import { CreateSearch } from './create-search';
import { CreateSystemMemory } from './create-system-memory';
import { CreateSystemStatus } from './create-system-status';
import { CreateThroughput } from './create-throughput';
import { ExtendAccounts } from './extend-accounts';
import { GuardHub } from './guard-hub';
import { IndexHistories } from './index-histories';
import { MarkTrials } from './mark-trials';
import { TrackImports } from './track-imports';
import { WeighSearchSegments } from './weigh-search-segments';

export const migrations = [
  CreateHub,
  CreateAccounts,
  CreateConfigHistory,
  CreateSystemMemory,
  CreateSystemStatus,
  TrackImports,
  CreateSearch,
  CreateThroughput,
  CreateRoles,
  ExtendAccounts,
  WeighSearchSegments,
  CreateRunsets,
  GuardHub,
  AddLogChanges,
  CreateMonitoring,
  AddRunSlices,
  CreateRunTotals,
  CreateNodes,
  IndexHistories,
  MarkTrials,
];
