import { Controller, Get, HttpCode, Post } from '@nestjs/common';
import { Hub } from '@tahini/engine';
import { Caller, QueryParameters, Rule } from '@tahini/subgraph';
import { type LogLine, RunnerService, type RunnerStatus } from './runner.service';

const MAX_RUN_SECONDS = 900;

/** The routes by which Sesam's command-line client runs a test. */
@Controller('api/pipes')
export class RunnerController {
  constructor(
    private readonly hub: Hub,
    private readonly runner: RunnerService,
  ) {}

  @Post('run-all-pipes')
  @HttpCode(200)
  @Rule('administrator')
  async run(
    @Caller() caller: Caller,
    @QueryParameters() query: QueryParameters,
  ): Promise<RunnerStatus | { token: string }> {
    this.hub.requireDeveloperMode();
    // The last three tell Sesam how to find out that nothing changes. The order of the pipes tells that here.
    query.allow(
      'max_runs',
      'max_run_time',
      'request_mode',
      'delete_input_datasets',
      'reset_pipes_and_delete_sink_datasets',
      'output_run_statistics',
      'check_input_pipes',
      'extra_zero_runs',
      'scheduler_mode',
    );
    const mode = query.choice('request_mode', ['sync', 'async']);
    const { token, ended } = this.runner.start(caller, {
      maxRounds: query.integer('max_runs', 1),
      maxSeconds: query.integer('max_run_time', 1) ?? MAX_RUN_SECONDS,
      wipes: query.flag('reset_pipes_and_delete_sink_datasets', true),
      wipesInputs: query.flag('delete_input_datasets', true),
      hasStatistics: query.flag('output_run_statistics'),
    });
    return mode === 'async' ? { token } : ended;
  }

  @Get('get-pipe-runner-status')
  @Rule('administrator')
  status(@QueryParameters() query: QueryParameters): RunnerStatus {
    this.hub.requireDeveloperMode();
    return this.runner.statusOf(query.text('token'));
  }

  @Get('get-run-all-pipes-log')
  @Rule('administrator')
  log(@QueryParameters() query: QueryParameters): LogLine[] {
    this.hub.requireDeveloperMode();
    return this.runner.logAfter(query.text('since'));
  }

  @Post('stop-run-all-pipes')
  @HttpCode(200)
  @Rule('administrator')
  async stop(): Promise<RunnerStatus> {
    this.hub.requireDeveloperMode();
    await this.runner.stop();
    return { status: 'not-running' };
  }
}
