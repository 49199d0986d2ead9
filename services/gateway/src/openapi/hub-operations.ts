import { z } from 'zod';
import { bytes, flag, form, type Operations, paging, text, whole } from './operation';
import * as is from './schemas';

const anyBody = { '*/*': bytes };

export const hubOperations: Operations = {
  'GET /': { summary: "The hub's id, version and mode.", gives: is.Status },
  'GET /health': {
    summary: 'Whether Postgres and Redis answer, and the disk has room. If not, the status is 503.',
    gives: is.Ok,
    isPublic: true,
  },
  'GET /ping': { summary: 'Whether the hub answers.', gives: is.Ok, isPublic: true },
  'GET /config.schema.json': { summary: 'The JSON Schema of the config format.', gives: is.Anything },
  'GET /openapi.json': { summary: 'This document.', gives: is.Anything },

  'GET /pipes/{id}/pump': { summary: "A pump's state.", gives: is.Pump },
  'POST /pipes/{id}/pump': {
    summary:
      'Operates a pump. A start does not wait for the run. A slice is given as fields named `slice.KEY`.',
    body: form({
      operation: z.enum([
        'start',
        'stop',
        'restart',
        'start-rescan',
        'confirm-deletes',
        'start-slice',
        'remove-slice',
        'enable',
        'disable',
        'retry',
        'discard-retries',
        'reset',
        'update-last-seen',
        'set-last-seen-to-end',
        'import-last-seen',
      ]),
      'last-seen': text('Text for update-last-seen, and JSON for import-last-seen.').optional(),
      'confirm-deletes': text('`true`, for start, start-rescan and start-slice.').optional(),
      comment: text('For disable.').optional(),
    }),
    gives: is.Pump,
  },
  'GET /pipes/{id}/log': {
    summary: 'The start and the end of each run that is kept.',
    query: {
      ...paging,
      history: flag('With false, only the last event of each kind.'),
      deleted: flag('No event is ever deleted.'),
    },
    gives: z.array(is.PumpEvent),
  },

  'POST /pipes/run-all-pipes': {
    summary: 'Runs every pipe until nothing changes. Only in developer mode.',
    query: {
      request_mode: z.enum(['sync', 'async']),
      max_runs: whole('At most so many rounds.'),
      max_run_time: whole('At most so many seconds.'),
      reset_pipes_and_delete_sink_datasets: flag('True by default.'),
      delete_input_datasets: flag('True by default.'),
      output_run_statistics: flag('Logs what each run did.'),
    },
    gives: z.union([is.Runner, z.object({ token: z.string() })]),
  },
  'GET /pipes/get-pipe-runner-status': {
    summary: 'How run-all-pipes is doing. Only in developer mode.',
    query: { token: text('What an async call gave.') },
    gives: is.Runner,
  },
  'GET /pipes/get-run-all-pipes-log': {
    summary: 'What run-all-pipes has logged. Only in developer mode.',
    query: { since: text('The timestamp of the last line that was read.') },
    gives: z.array(is.RunnerLine),
  },
  'POST /pipes/stop-run-all-pipes': {
    summary: 'Stops run-all-pipes. Only in developer mode.',
    gives: is.Runner,
  },

  'GET /systems/{id}/status': { summary: 'What is known of the connection.', gives: is.SystemStatus },
  'POST /systems/{id}/test': { summary: 'Tests the connection now.', gives: is.SystemStatus },
  'POST /systems/{id}/reload': {
    summary: 'Starts a microservice again.',
    gives: is.SystemStatus,
    status: 202,
  },
  'GET /systems/{id}/logs': {
    summary: "A microservice's log.",
    query: { since: text('Only lines after this time.') },
    gives: { 'text/plain': z.string() },
  },
  'GET,DELETE /systems/{id}/proxy,/systems/{id}/proxy/{path}': {
    summary: 'Passes the request on to the system, and its reply back.',
    gives: anyBody,
  },
  'POST,PUT,PATCH /systems/{id}/proxy,/systems/{id}/proxy/{path}': {
    summary: 'The same, with a body.',
    body: anyBody,
    gives: anyBody,
  },
};
