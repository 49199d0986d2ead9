import { Injectable } from '@nestjs/common';
import { ROLE } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import { setAccountRoles, Store } from '@tahini/store';
import { Audit } from '../audit.service';
import { digest, hashPassword, newToken, normalizeEmail } from '../credentials';
import { insertLogin, type Visitor } from '../logins/logins.repository';
import { hasAccounts, insertAccount, saveSetupLink, useSetupLink } from './accounts.repository';

/** The one-time link that creates the first account. */
@Injectable()
export class Setup {
  constructor(
    private readonly store: Store,
    private readonly audit: Audit,
  ) {}

  async isNeeded(): Promise<boolean> {
    return !(await hasAccounts(this.store));
  }

  /** Replaces any earlier link. The token is in the fragment, which a browser keeps out of requests and logs. */
  async newLink(hubUrl: string, token = newToken()): Promise<string | undefined> {
    if (!(await this.isNeeded())) return undefined;
    await saveSetupLink(this.store, digest(token));
    return `${hubUrl}/setup#${token}`;
  }

  /** Gives the cookie's value. Of callers who race, one gets the link. A refused address or password puts it back. */
  async createFirstAccount(
    token: string,
    typedEmail: string,
    password: string,
    visitor: Visitor,
  ): Promise<string> {
    const { id, email, cookie } = await this.store.transaction(async (tx) => {
      if (!(await useSetupLink(tx, digest(token)))) {
        throw new Problem('setup-link-invalid', {
          kind: 'denied',
          problem: 'This set-up link has been used or replaced.',
          remedy: 'Log in, or use the link that the hub printed when it last started.',
        });
      }
      const email = normalizeEmail(typedEmail);
      const { id } = (await insertAccount(tx, {
        email,
        passwordHash: await hashPassword(password),
        isVerified: true,
      }))!;
      await setAccountRoles(tx, id, [ROLE.administrator]);
      return { id, email, cookie: await insertLogin(tx, id, visitor) };
    });
    await this.audit.record(`${email} became the first administrator, from ${visitor.address}.`, id);
    await this.audit.record(`${email} logged in from ${visitor.address}.`, id);
    return cookie;
  }
}
