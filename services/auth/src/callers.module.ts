import { Global, Module } from '@nestjs/common';
import { Authenticator } from '@tahini/subgraph';
import { Setup } from './accounts/setup.service';
import { Audit } from './audit.service';
import { Callers } from './callers.service';

/** The part of this service that every process has, so that callers are known while the rest is down. */
@Global()
@Module({
  providers: [Audit, Setup, { provide: Authenticator, useClass: Callers }],
  exports: [Audit, Setup, Authenticator],
})
export class CallersModule {}
