import { Module } from '@nestjs/common';
import { BulkResolver } from './bulk.resolver';
import { ChainResolver } from './chain.resolver';
import { FlowResolver } from './flow.resolver';
import { OverviewResolver } from './overview.resolver';
import { UsageResolver } from './usage.resolver';
import { ConfigController } from './config.controller';
import { ConfigHistoryController } from './config-history.controller';
import { MetadataController } from './metadata.controller';
import { ConfigResolver } from './config.resolver';
import { DestinationResolver } from './destination.resolver';
import { EndpointsController } from './endpoints.controller';
import { IndexingController } from './indexing.controller';
import { IndexingService } from './indexing.service';
import { PipeSliceResolver, RunSliceResolver } from './slice.resolver';
import { MappingResolver } from './mapping.resolver';
import { MergeResolver } from './merge.resolver';
import { DatasetPipesResolver, SystemPipesResolver } from './neighbour.resolver';
import { FailureResolver } from './failure.resolver';
import { HistoryResolver, MetadataResolver, SystemHistoryResolver } from './history.resolver';
import { OriginResolver } from './origin.resolver';
import { PipeResolver } from './pipe.resolver';
import { PipesController } from './pipes.controller';
import { PipesService } from './pipes.service';
import { PreviewController } from './preview.controller';
import { PreviewResolver } from './preview.resolver';
import { PreviewService } from './preview.service';
import { ProgressResolver } from './progress.resolver';
import { PumpController } from './pump.controller';
import { PumpResolver } from './pump.resolver';
import { PumpService } from './pump.service';
import { RunRepository } from './run.repository';
import { RunResolver } from './run.resolver';
import { ConfigSchemaController } from './config-schema.controller';
import { OutputController } from './output.controller';
import { RunnerController } from './runner.controller';
import { RunnerService } from './runner.service';
import { SearchIndexResolver } from './search-index.resolver';

@Module({
  controllers: [
    ConfigController,
    ConfigHistoryController,
    MetadataController,
    PipesController,
    PreviewController,
    PumpController,
    EndpointsController,
    ConfigSchemaController,
    OutputController,
    RunnerController,
    IndexingController,
  ],
  providers: [
    PipesService,
    PumpService,
    RunRepository,
    BulkResolver,
    ChainResolver,
    FlowResolver,
    OverviewResolver,
    UsageResolver,
    ConfigResolver,
    MappingResolver,
    MergeResolver,
    FailureResolver,
    HistoryResolver,
    MetadataResolver,
    SystemHistoryResolver,
    DestinationResolver,
    OriginResolver,
    PipeResolver,
    PreviewResolver,
    PreviewService,
    ProgressResolver,
    PumpResolver,
    RunResolver,
    SearchIndexResolver,
    RunnerService,
    IndexingService,
    PipeSliceResolver,
    RunSliceResolver,
    DatasetPipesResolver,
    SystemPipesResolver,
  ],
})
export class PipesModule {}
