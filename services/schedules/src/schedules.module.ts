import { Module } from '@nestjs/common';
import { CallbackController } from './nodes/callback.controller';
import { MirrorResolver } from './nodes/mirror.resolver';
import { ResultController } from './nodes/result.controller';
import { ResultResolver } from './nodes/result.resolver';
import { ResultsService } from './nodes/results.service';
import { RunsetRunResolver, StepResolver } from './runsets/run.resolver';
import { RunsetResolver } from './runsets/runset.resolver';
import { RunsetScheduleRepository } from './runsets/schedule.repository';
import { RunsetScheduleResolver } from './runsets/schedule.resolver';
import { RunsetScheduler } from './runsets/scheduler';
import { RunsetsService } from './runsets/runsets.service';
import { WorkingSetResolver } from './runsets/working-set.resolver';
import { ScheduleRepository } from './schedule.repository';
import { ScheduleResolver } from './schedule.resolver';
import { Scheduler } from './scheduler';

@Module({
  controllers: [CallbackController, ResultController],
  providers: [
    ScheduleRepository,
    Scheduler,
    ScheduleResolver,
    RunsetScheduleRepository,
    RunsetScheduler,
    RunsetsService,
    RunsetResolver,
    RunsetRunResolver,
    StepResolver,
    RunsetScheduleResolver,
    WorkingSetResolver,
    MirrorResolver,
    ResultResolver,
    ResultsService,
  ],
})
export class SchedulesModule {}
