import type { NodeResult, Result, RunOptions } from 'axe-core';
import type { Locator, Page } from 'playwright-core';
import { eventually } from './eventually';

export const administrator = { email: 'admin@example.com', password: 'a long enough password' };

// Halfway through a fade, text has less contrast than it will have.
const runAxe = (options: RunOptions): string => `Promise.allSettled(
  document.getAnimations().filter((each) => each instanceof CSSTransition).map((each) => each.finished),
).then(() => axe.run(${JSON.stringify({ ...options, resultTypes: ['violations'] })})).then(({ violations }) => violations)`;

/** A tab with the studio, and the steps that a user takes in it. */
export class Studio {
  /** Console errors, uncaught exceptions, requests to other hosts, and what `audit` finds. */
  readonly faults: string[] = [];
  pageLoads = 0;
  /** When a login ends, a query that is under way is refused, and the browser reports that. */
  expectsLogOut = false;

  constructor(
    readonly page: Page,
    readonly url: string,
  ) {
    page.setDefaultTimeout(20_000);
    page.on('console', (message) => {
      const isRefusedQuery = message.location().url === `${url}/graphql` && message.text().includes('401');
      if (message.type() === 'error' && !(isRefusedQuery && this.expectsLogOut))
        this.faults.push(message.text());
    });
    page.on('pageerror', (error) => this.faults.push(error.message));
    page.on(
      'request',
      (request) =>
        /^http/.test(request.url()) && !request.url().startsWith(url) && this.faults.push(request.url()),
    );
    page.on('load', () => this.pageLoads++);
  }

  get address(): string {
    return this.page.url().slice(this.url.length);
  }

  async open(path: string): Promise<void> {
    await this.page.goto(this.url + path);
  }

  /** Moves as a link in the studio does, at a fraction of the cost of `open`. The studio must be open. */
  async go(path: string): Promise<void> {
    await this.page.evaluate(`next.router.push(${JSON.stringify(path)})`);
    // The page may add to its query at once.
    await this.page.waitForURL(({ pathname }) => pathname === new URL(path, this.url).pathname);
  }

  /** Has axe look at what is on the screen, in both themes. A serious or critical finding is a fault. */
  async audit(): Promise<void> {
    const { page } = this;
    await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' });
    if (!(await page.evaluate('"axe" in window')))
      await page.evaluate((await import('axe-core')).default.source);
    for (const colorScheme of ['dark', 'light'] as const) {
      await page.emulateMedia({ colorScheme });
      await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
      // The themes differ only in their colours.
      const options = colorScheme === 'dark' ? { runOnly: ['color-contrast', 'link-in-text-block'] } : {};
      const violations = await page.evaluate<Result[]>(runAxe(options));
      for (const { id, impact, nodes } of violations) {
        if (impact !== 'serious' && impact !== 'critical') continue;
        const [{ html, failureSummary }] = nodes as [NodeResult];
        this.faults.push(`${this.address}, ${colorScheme}: ${id} in ${html.slice(0, 200)} ${failureSummary}`);
      }
    }
  }

  press(name: string | RegExp): Promise<void> {
    return this.page.getByRole('button', { name, exact: true }).click();
  }

  follow(name: string): Promise<void> {
    return this.page.getByRole('link', { name, exact: true }).first().click();
  }

  /** From the page's menu of actions. */
  async choose(name: string): Promise<void> {
    await this.press('More actions');
    await this.page.getByRole('menuitem', { name, exact: true }).click();
  }

  async pick(list: string, option: string): Promise<void> {
    await this.page.getByRole('combobox', { name: list, exact: true }).click();
    await this.page.getByRole('option', { name: option, exact: true }).click();
  }

  async fill(fields: Record<string, string>): Promise<void> {
    const inputs = Object.entries(fields).map(
      ([label, value]) => [this.page.getByLabel(label, { exact: true }), value] as const,
    );
    // A dialog moves the focus a moment after it opens, which can send one field's text to another.
    await eventually(async () => {
      for (const [input, value] of inputs) await input.fill(value);
      for (const [input, value] of inputs)
        if ((await input.inputValue()) !== value) throw new Error(`"${value}" was not kept.`);
    });
  }

  /** Waits for the text, and fails if it does not come. */
  see(text: string | RegExp, within: Page | Locator = this.page): Promise<void> {
    return within.getByText(text).first().waitFor();
  }

  seeHeading(name: string): Promise<void> {
    return this.page.getByRole('heading', { name, exact: true }).waitFor();
  }

  table(name: string): Locator {
    return this.page.getByRole('table', { name });
  }

  get log(): Locator {
    return this.page.getByRole('log');
  }

  get editor(): Locator {
    return this.page.getByRole('textbox', { name: 'Config' });
  }

  async write(config: object | string): Promise<void> {
    await this.editor.press('ControlOrMeta+a');
    await this.page.keyboard.insertText(
      typeof config === 'string' ? config : JSON.stringify(config, null, 2),
    );
  }

  async create(kind: 'pipe' | 'system', config: { _id: string }): Promise<void> {
    await this.follow(kind === 'pipe' ? 'Pipes' : 'Systems');
    await this.seeHeading(kind === 'pipe' ? 'Pipes' : 'Systems');
    await this.follow(`New ${kind}`);
    await this.seeHeading(`New ${kind}`);
    await this.write(config);
    await this.editor.press('ControlOrMeta+s');
    await this.seeHeading(config._id);
  }

  async setUp(link: string): Promise<void> {
    const { email, password } = administrator;
    await this.page.goto(link);
    await this.fill({ Email: email, Password: password, 'Repeat the password': password });
    await this.press('Create administrator');
  }

  async logIn(password = administrator.password): Promise<void> {
    await this.fill({ Email: administrator.email, Password: password });
    await this.press('Log in');
  }
}
