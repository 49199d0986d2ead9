import { notifications } from '@mantine/notifications';
import { graphql, type ResultOf } from '../../api/graphql';
import { useAction } from '../../api/use-action';
import { countOf } from '../../design/figures';

export const PumpFields = graphql(`
  fragment Pump on Pipe {
    id
    role
    status
    isDisabled
    runsetIds
    allowed
  }
`);
export type Pump = ResultOf<typeof PumpFields>;

const OperatePumps = graphql(`
  mutation OperatePumps($operation: PumpOperation!, $pipeIds: [ID!]!) {
    operatePumps(operation: $operation, pipeIds: $pipeIds) {
      pipeId
      message
    }
  }
`);
export type PumpOperation = ReturnType<typeof graphql.scalar<'PumpOperation'>>;

export const pumpWords: Record<PumpOperation, { verb: string; done: string }> = {
  START: { verb: 'Start', done: 'Started' },
  STOP: { verb: 'Stop', done: 'Stopped' },
  RESTART: { verb: 'Restart', done: 'Restarted' },
  ENABLE: { verb: 'Enable', done: 'Enabled' },
  DISABLE: { verb: 'Disable', done: 'Disabled' },
};

const mostRefusalsShown = 3;

/** Tells the user of pipes that refused. Success is told for several pipes, or for one that may be out of sight. */
export function useOperate({ tellsSuccess = false } = {}): (
  operation: PumpOperation,
  pipeIds: string[],
) => Promise<boolean> {
  const { run } = useAction(OperatePumps, ({ operatePumps: refusals }, { operation, pipeIds }) => {
    const { done } = pumpWords[operation];
    const isOne = pipeIds.length === 1;
    if (refusals.length > 0) {
      const reasons = refusals.slice(0, mostRefusalsShown).map(({ message }) => message);
      if (refusals.length > reasons.length)
        reasons.push(`${countOf(refusals.length - reasons.length, 'more pipe')} refused.`);
      const title = isOne
        ? 'That did not work'
        : `${done} ${pipeIds.length - refusals.length} of ${countOf(pipeIds.length, 'pipe')}`;
      notifications.show({ color: 'red', title, message: reasons.join(' '), autoClose: false });
    } else if (!isOne || tellsSuccess) {
      notifications.show({ message: `${done} ${isOne ? pipeIds[0] : countOf(pipeIds.length, 'pipe')}.` });
    }
  });
  return (operation, pipeIds) => run({ operation, pipeIds });
}

export const isActive = ({ status }: Pick<Pump, 'status'>): boolean =>
  ['RUNNING', 'QUEUED', 'WAITING'].includes(status);

/** A disabled pump can still be started by hand. */
const hasWorkingPump = ({ role, status, runsetIds }: Pump): boolean =>
  role === 'PUMP' && runsetIds.length === 0 && !['INVALID', 'OFF'].includes(status);

const suits: Record<PumpOperation, (pump: Pump) => boolean> = {
  START: (pump) => hasWorkingPump(pump) && !isActive(pump),
  STOP: isActive,
  RESTART: hasWorkingPump,
  ENABLE: ({ isDisabled }) => isDisabled,
  DISABLE: ({ isDisabled }) => !isDisabled,
};

export const mayOperate = ({ allowed }: Pump): boolean => allowed.includes('run_pump_operation');

export const applies = (operation: PumpOperation, pump: Pump): boolean =>
  mayOperate(pump) && suits[operation](pump);

/** The filters of the list of pipes. The overview's counts link to them. */
export const statusGroups = {
  failing: { label: 'Failing', statuses: ['FAILED', 'INVALID'] },
  running: { label: 'Running', statuses: ['RUNNING'] },
  waiting: { label: 'Waiting', statuses: ['WAITING', 'QUEUED'] },
  succeeded: { label: 'Succeeded', statuses: ['SUCCEEDED'] },
  idle: { label: 'Idle', statuses: ['IDLE'] },
  off: { label: 'Off', statuses: ['DISABLED', 'OFF'] },
} satisfies Record<string, { label: string; statuses: Pump['status'][] }>;

export const withStatus = <Pipe extends Pick<Pump, 'status'>>(pipes: Pipe[], statuses: string[]): Pipe[] =>
  pipes.filter(({ status }) => statuses.includes(status));
