import { Module } from '@nestjs/common';
import { ConnectionResolver } from './connection.resolver';
import { ConnectionsController } from './connections.controller';
import { ConnectionsService } from './connections.service';
import { PluginResolver } from './plugin.resolver';
import { SecretResolver } from './secret.resolver';
import { SecretsController } from './secrets.controller';
import { SecretsService } from './secrets.service';
import { StatusRepository } from './status.repository';
import { StatusService } from './status.service';
import { Supervisor } from './supervisor';
import { SystemResolver } from './system.resolver';
import { SystemsController } from './systems.controller';
import { VariableResolver } from './variable.resolver';
import { VariablesController } from './variables.controller';
import { VariablesService } from './variables.service';

@Module({
  controllers: [SystemsController, ConnectionsController, SecretsController, VariablesController],
  providers: [
    ConnectionsService,
    StatusRepository,
    StatusService,
    Supervisor,
    ConnectionResolver,
    SecretsService,
    VariablesService,
    SystemResolver,
    PluginResolver,
    SecretResolver,
    VariableResolver,
  ],
})
export class SystemsModule {}
