import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { NodeResult, Result, RunOptions } from 'axe-core';
import type { Browser, Locator, Page } from 'playwright-core';
import { eventually } from './eventually';

export const administrator = { email: 'admin@example.com', password: 'a long enough password' };

const readAxe = (): Promise<string> =>
  readFile(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** The rules whose findings would not count take as long as the others. */
const withoutMildRules = `axe.configure({
  rules: axe.getRules().map(({ ruleId }) => axe.utils.getRule(ruleId))
    .filter(({ impact }) => impact === 'minor' || impact === 'moderate').map(({ id }) => ({ id, enabled: false })),
})`;

// Halfway through a fade, text has less contrast than it will have. A frame with no scripts cannot answer axe.
const runAxe = (options: RunOptions): string => `Promise.allSettled(
  document.getAnimations().filter((each) => each instanceof CSSTransition).map((each) => each.finished),
).then(() => axe.run(${JSON.stringify({ ...options, resultTypes: ['violations'], selectors: false, iframes: false })}))
  .then(({ violations }) => violations)`;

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

  /** A tab with cookies of its own. Without a graphics card, drawing animations would take much of a core. */
  static async in(browser: Browser, url: string, viewport = { width: 1280, height: 800 }): Promise<Studio> {
    const context = await browser.newContext({ viewport, reducedMotion: 'reduce' });
    return new Studio(await context.newPage(), url);
  }

  get address(): string {
    return this.page.url().slice(this.url.length);
  }

  async open(path: string): Promise<void> {
    await this.page.goto(this.url + path);
  }

  /** Moves as a link in the studio does, at a fraction of the cost of `open`. The studio must be open. */
  async go(path: string): Promise<void> {
    await this.page.evaluate(`next.router.push(${JSON.stringify(path)})`).catch((error: Error) => {
      // When a page's code takes seconds to come, Next loads the whole page instead.
      if (!error.message.includes('context was destroyed')) throw error;
    });
    // The page may add to its query at once.
    await this.page.waitForURL(({ pathname }) => pathname === new URL(path, this.url).pathname);
  }

  /** As `go`, but the page keeps no state, and gets no late answer, from a visit that it is open for. */
  async goAfresh(path: string): Promise<void> {
    await this.go('/404');
    await this.go(path);
  }

  /** Has axe look at what is on the screen, in both themes, and stays in the second. A serious finding is a fault. */
  async audit(): Promise<void> {
    const { page } = this;
    await page.locator('[role=status][aria-label=Loading]').first().waitFor({ state: 'detached' });
    if (!(await page.evaluate('"axe" in window')))
      await page.evaluate(`${await readAxe()};${withoutMildRules}`);
    const isDark = await page.evaluate('document.documentElement.dataset.mantineColorScheme === "dark"');
    const themes = isDark ? (['dark', 'light'] as const) : (['light', 'dark'] as const);
    for (const colorScheme of themes) {
      const isSecond = colorScheme === themes[1];
      if (isSecond) await this.prefer(colorScheme);
      // The themes differ only in their colours.
      const options = isSecond ? { runOnly: ['color-contrast', 'link-in-text-block'] } : {};
      const violations = await page.evaluate<Result[]>(runAxe(options));
      for (const { id, impact, nodes } of violations) {
        if (impact !== 'serious' && impact !== 'critical') continue;
        const [{ html, failureSummary }] = nodes as [NodeResult];
        this.faults.push(`${this.address}, ${colorScheme}: ${id} in ${html.slice(0, 200)} ${failureSummary}`);
      }
    }
  }

  /** Sets the system's theme, and waits until the studio has it. */
  async prefer(colorScheme: 'light' | 'dark'): Promise<void> {
    await this.page.emulateMedia({ colorScheme });
    await this.page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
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

  /** The status beside the page's title, which may come before or after the same word elsewhere. */
  seeStatus(word: string): Promise<void> {
    return this.page.locator('h1 + *', { hasText: word }).waitFor();
  }

  /** Not by its role, which would be worked out for each cell of the page, at each try. */
  table(name: string): Locator {
    return this.page.locator(`table[aria-label*="${name}" i]`);
  }

  get log(): Locator {
    return this.page.getByRole('log');
  }

  get editor(): Locator {
    return this.page.getByRole('textbox', { name: 'Config' });
  }

  async write(config: object | string, editor = this.editor): Promise<void> {
    await editor.press('ControlOrMeta+a');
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

  /** As `setUp`, without the cost of its pages. */
  async enter(link: string): Promise<void> {
    const data = { token: new URL(link).hash.slice(1), ...administrator };
    await this.page.request.post(`${this.url}/api/auth/setup`, { data, failOnStatusCode: true });
  }

  async logIn(password = administrator.password): Promise<void> {
    await this.fill({ Email: administrator.email, Password: password });
    await this.press('Log in');
  }
}
