import type { Type } from '@nestjs/common';
import { AuthModule } from './auth.module';

export const registerIn = (): Type => AuthModule;
