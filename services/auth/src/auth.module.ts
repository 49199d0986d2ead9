import { Module } from '@nestjs/common';
import { Hub, HubMail, OwnSecrets } from '@tahini/engine';
import { Store } from '@tahini/store';
import { AccountResolver } from './accounts/account.resolver';
import { Accounts } from './accounts/accounts.service';
import { ProfileResolver } from './accounts/profile.resolver';
import { Profiles } from './accounts/profiles.service';
import { SignUp } from './accounts/sign-up.service';
import { Attempts } from './attempts.service';
import { AuthController } from './auth.controller';
import { CallersModule } from './callers.module';
import { UsageResolver } from './licence/usage.resolver';
import { Links } from './links/links.service';
import { Logins } from './logins/logins.service';
import { NetworkResolver } from './network/network.resolver';
import { ProviderLogins } from './providers/provider-logins.service';
import { ProviderController } from './providers/provider.controller';
import { Providers } from './providers/providers.service';
import { PermissionResolver } from './roles/permission.resolver';
import { PermissionsController } from './roles/permissions.controller';
import { RoleResolver } from './roles/role.resolver';
import { RolesController } from './roles/roles.controller';
import { Roles } from './roles/roles.service';
import { SettingsResolver } from './settings/settings.resolver';
import { Settings } from './settings/settings.service';
import { TokenResolver } from './tokens/token.resolver';
import { Tokens } from './tokens/tokens.service';

@Module({
  imports: [CallersModule],
  controllers: [PermissionsController, RolesController, AuthController, ProviderController],
  providers: [
    Accounts,
    Attempts,
    Links,
    Logins,
    Profiles,
    ProviderLogins,
    Providers,
    Roles,
    Settings,
    SignUp,
    Tokens,
    AccountResolver,
    ProfileResolver,
    PermissionResolver,
    RoleResolver,
    SettingsResolver,
    TokenResolver,
    NetworkResolver,
    UsageResolver,
    {
      provide: OwnSecrets,
      inject: [Hub],
      useFactory: ({ vault }: Hub) => new OwnSecrets(vault),
    },
    {
      provide: HubMail,
      inject: [Store, OwnSecrets],
      useFactory: (store: Store, secrets: OwnSecrets) => new HubMail(store, secrets),
    },
  ],
})
export class AuthModule {}
