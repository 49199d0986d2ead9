import type { Subgraph } from '@tahini/subgraph';
import { AuthModule } from './auth.module';

export { recoverAccess } from './accounts/recover-access';
export { Setup } from './accounts/setup.service';
export { CallersModule } from './callers.module';

export const auth: Subgraph = { name: 'auth', module: AuthModule };
