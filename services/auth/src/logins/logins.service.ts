import { Injectable } from '@nestjs/common';
import { Problem } from '@tahini/problem';
import { Events } from '@tahini/queue';
import { Store } from '@tahini/store';
import type { Caller } from '@tahini/subgraph';
import { findAccount, lockAccount } from '../accounts/accounts.repository';
import { Attempts, loginAllowances } from '../attempts.service';
import { Audit } from '../audit.service';
import { isPassword, normalizeEmail } from '../credentials';
import { Settings } from '../settings/settings.service';
import { deleteLogin, insertLogin, type Visitor } from './logins.repository';

const wrongLogin = (): Problem =>
  new Problem('wrong-login', {
    kind: 'unauthenticated',
    problem: 'The email address or the password is wrong.',
  });

/** A browser's login is a row, so that it can be ended. Its cookie is a random token. */
@Injectable()
export class Logins {
  constructor(
    private readonly store: Store,
    private readonly events: Events,
    private readonly attempts: Attempts,
    private readonly settings: Settings,
    private readonly audit: Audit,
  ) {}

  /** Gives the cookie's value. */
  async logIn(typedEmail: string, password: string, visitor: Visitor): Promise<string> {
    const { address } = visitor;
    const email = normalizeEmail(typedEmail);
    await this.settings.requirePasswords();
    const account = await findAccount(this.store, { email });
    const isRight = await this.attempts.guess(loginAllowances(email, address), () =>
      isPassword(password, account?.passwordHash),
    );
    if (!account || !isRight) {
      // An address that no account has is left out: it may be a password in the wrong field.
      await this.audit.record(`A login as ${account?.email ?? 'an unknown account'} from ${address} failed.`);
      throw wrongLogin();
    }
    const cookie = await this.store.transaction(async (tx) => {
      // The password may have been changed or disabled while it was checked.
      if ((await lockAccount(tx, { email }))?.passwordHash !== account.passwordHash) throw wrongLogin();
      return insertLogin(tx, account.id, visitor);
    });
    await this.audit.record(`${email} logged in from ${address}.`, account.id);
    return cookie;
  }

  async logOut({ id, loginId = '' }: Caller, { address }: Visitor): Promise<void> {
    const account = await findAccount(this.store, { id });
    if (!account || !(await deleteLogin(this.store, id, loginId))) return;
    this.events.announce('login');
    await this.audit.record(`${account.email} logged out from ${address}.`, id);
  }
}
