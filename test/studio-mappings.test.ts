import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import {
  eventually,
  INSTALL_MS,
  launchChromium,
  startHub,
  startMariaDb,
  startPostgres,
  Studio,
} from '@tahini/testing';

let shop, crm, hub, browser, studio, page;

beforeAll(async () => {
  [shop, crm, browser] = await Promise.all([startMariaDb(), startPostgres(), launchChromium()]);
  await shop.query(`
    create table customers (customer_no int primary key, name varchar(80), card varchar(20), email varchar(80), joined datetime);
    insert into customers values
      (1, 'Åse Berg', 'VISA', 'ase@example.com', '2021-03-04 05:06:07'),
      (2, 'Bo van Dijk', 'MasterCard', null, '2022-01-01 00:00:00'),
      (3, 'Cy O''Neil', 'VISA', 'cy@example.com', null);
    create table products (sku varchar(20) primary key, brand varchar(40), model varchar(40));
    insert into products values ('a1', 'Fram', 'Oar');`);
  await crm.query(`
    create table clients (client_id bigint primary key, first_name text not null, last_name text not null,
      card_type integer not null, origin text not null, mail text, since timestamp, note text);
    create table items (code text primary key, title text not null);`);
  hub = await startHub({
    configs: [
      { _id: 'shop', ...shop.system },
      { _id: 'crm', ...crm.system },
    ],
  });
  studio = await Studio.in(browser, hub.url);
  ({ page } = studio);
  await studio.enter(hub.setupLink);
  await studio.open('/mappings');
}, INSTALL_MS);

afterEach(() => expect(studio.faults.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  for (const each of [hub, shop, crm]) await each?.[Symbol.asyncDispose]();
});

const tree = (role) => page.getByRole('tree', { name: `Types and fields of the ${role}` });
const item = (role, name) => tree(role).getByRole('treeitem', { name, exact: true });
const card = (name) => page.getByRole('group', { name: `Field ${name}`, exact: true });
const box = (name) => page.getByRole('combobox', { name, exact: true });
const configOf = async (id) =>
  JSON.parse((await hub.query('query ($id: ID!) { mapping(id: $id) { config } }', { id })).mapping.config);

/** A preview that comes in adds and removes warnings, which would move the cards under the pointer. */
async function drag(from, to) {
  await page.locator('[aria-label=Preview][aria-busy=false]').waitFor();
  await from.dragTo(to);
}

async function map(target, source) {
  await drag(item('destination', target), page.getByRole('region', { name: 'Mapped fields' }));
  await card(target).waitFor();
  await drag(item('source', source), card(target));
}

test('a user maps customers from MariaDB to a differently shaped Postgres table by dragging, and schedules it', async () => {
  await studio.see('No mappings yet');
  await page.getByRole('navigation', { name: 'Tabs' }).getByRole('link', { name: 'Systems' }).click();
  await page.getByRole('radio', { name: 'Map from shop' }).click();
  await page.getByRole('radio', { name: 'Map from shop', checked: true }).waitFor();
  await page.getByRole('radio', { name: 'Map to crm' }).click();
  await studio.audit();
  await studio.press('Map');
  await studio.seeHeading('From shop to crm');
  expect(studio.address).toBe('/mappings/from/shop/to/crm');

  await item('source', 'customers').dragTo(box('Source type'));
  await item('destination', 'clients').dragTo(box('Destination type'));
  await studio.press('Add mapping');
  await studio.see('Required, and not mapped:');

  await studio.press('2 suggestions');
  await studio.press('Add 2 matches');
  await studio.see('"ase@example.com"', card('mail'));
  await map('since', 'joined');

  for (const [name, format, result] of [
    ['first_name', '$1', '"Åse"'],
    ['last_name', '$2', '"Berg"'],
  ]) {
    await map(name, 'name');
    await studio.press(`Use a regex on part 1 of ${name}`);
    await studio.fill({ [`Regex of part 1 of ${name}`]: '(\\S+' });
    await studio.see('The regex is not valid: missing closing )', card(name));
    await studio.fill({
      [`Regex of part 1 of ${name}`]: '(\\S+) (.+)',
      [`Format of part 1 of ${name}`]: format,
    });
    await studio.see(result, card(name));
  }

  await map('card_type', 'card');
  await studio.see('may not fit integer', card('card_type'));
  await page.getByRole('switch', { name: 'Remap card_type' }).click();
  await studio.press('Add remapping');
  await studio.fill({ 'From, remapping 1 of card_type': 'VISA', 'To, remapping 1 of card_type': '5' });
  await studio.see('No remapping covers “MasterCard” (1 of 3 sampled).');
  await studio.audit();
  await studio.press('Add them');
  await studio.fill({ 'To, remapping 2 of card_type': '6' });

  await map('origin', 'customer_no');
  await studio.press('Add a constant to origin');
  await page.keyboard.type('shop-');
  await studio.see('"1shop-"', card('origin'));
  const handle = (number) => page.getByRole('button', { name: `Move part ${number} of origin`, exact: true });
  await drag(handle(2), handle(1));
  await studio.press('Preview the next record');
  await studio.see('"shop-2"', card('origin'));
  await studio.see('With warnings (0)');

  await studio.press('Save');
  await studio.press('Create pipes');
  await studio.audit();
  await studio.press('Create the pipes');
  await studio.see('crm-clients-push', page.getByRole('group', { name: 'Pipes' }));

  await studio.follow('Runsets');
  await studio.press('New runset');
  await studio.fill({ Name: 'Customers' });
  await studio.press('Create runset');
  const steps = { pickers: 'shop-customers', pipelines: 'customers-to-clients', pushers: 'crm-clients-push' };
  for (const [stage, name] of Object.entries(steps)) {
    const list = page.getByRole('list', { name: `Steps of ${stage}` });
    await page.getByRole('listitem', { name }).dragTo(list, { sourcePosition: { x: 10, y: 20 } });
  }
  await studio.press('Save');
  await page.getByRole('button', { name: 'Run', exact: true, disabled: false }).waitFor();
  await studio.follow('Schedules');
  await studio.press('New schedule');
  await studio.fill({ Name: 'Leap day', 'Cron string': '0 3 29 2 *' });
  await studio.press('Save schedule');

  /** Gives how many entities the pusher sent. */
  async function trigger(count) {
    await studio.press('Actions for Leap day');
    await page.getByRole('menuitem', { name: 'Trigger now' }).click();
    return eventually(async () => {
      const { runs } = (
        await hub.query('{ runset(id: "customers") { runs { status steps { counts { written } } } } }')
      ).runset;
      expect(runs.map(({ status }) => status)).toEqual(Array(count).fill('SUCCEEDED'));
      return runs[0].steps[2].counts.written;
    });
  }
  expect(await trigger(1)).toBe(3);
  const columns = 'client_id, first_name, last_name, card_type, origin, mail, since::text';
  expect((await crm.query(`select ${columns} from clients order by 1`)).map(Object.values)).toEqual([
    ['1', 'Åse', 'Berg', 5, 'shop-1', 'ase@example.com', '2021-03-04 05:06:07'],
    ['2', 'Bo', 'van Dijk', 6, 'shop-2', null, '2022-01-01 00:00:00'],
    ['3', 'Cy', "O'Neil", 5, 'shop-3', 'cy@example.com', null],
  ]);

  const versions = () => crm.query('select xmin::text, card_type from clients order by client_id');
  const before = await versions();
  await shop.query(`update customers set card = 'VISA' where customer_no = 2`);
  expect(await trigger(2)).toBe(1);
  expect(await versions()).toEqual([before[0], { xmin: expect.any(String), card_type: 5 }, before[2]]);

  await studio.go('/runsets/customers?tab=runs');
  await studio.see('1 read · 1 written', page.getByRole('listitem', { name: 'crm-clients-push' }));
}, 240_000);

test('a user makes a mapping with the keyboard alone', async () => {
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  async function choose(name, text) {
    await box(name).focus();
    await page.keyboard.type(text);
    await page.locator('[role=option][data-combobox-selected]', { hasText: text }).waitFor();
    await press('Enter');
  }
  await studio.go('/mappings/from/shop/to/crm');
  await card('client_id').waitFor();
  // A list marks its best match as one types, and not when its options come later.
  await item('source', 'products').waitFor();
  await item('destination', 'items').waitFor();
  await choose('Source type', 'prod');
  await choose('Destination type', 'item');
  await press('Tab', 'Enter');
  await studio.see('Required, and not mapped:');
  await item('destination', 'title').waitFor();
  await item('source', 'model').waitFor();

  await tree('destination').press('End');
  await press('Enter');
  await tree('source').press('End');
  // The last row is the category of datasets.
  await press('ArrowUp', 'Enter', 'ArrowUp', 'Enter');
  await page.getByRole('button', { name: 'Add a constant to title' }).press('Enter');
  await press('Space', 'Shift+Tab', 'ArrowUp');
  await studio.see('"Oar Fram"', card('title'));
  await press('ArrowUp');
  await studio.see('" OarFram"', card('title'));
  await press('ControlOrMeta+z');
  await studio.see('"Oar Fram"', card('title'));

  await choose('Add a destination field', 'cod');
  await choose('Add a source field to code', 'sk');
  await studio.see('"a1"', card('code'));
  expect(await box('Add a source field to code').inputValue()).toBe('');
  await page.getByRole('button', { name: /customers to clients/ }).press('Enter');
  await studio.see('Leave without saving?');
  await studio.press('Cancel');
  await press('ControlOrMeta+s');
  await eventually(async () =>
    expect((await configOf('products-to-items')).fields).toEqual([
      { to: 'title', parts: [{ field: 'model' }, { constant: ' ' }, { field: 'brand' }] },
      { to: 'code', parts: [{ field: 'sku' }] },
    ]),
  );
  await page.getByRole('button', { name: 'Saved' }).waitFor();
  await item('source', 'sku').locator('.tabler-icon-check').waitFor();
});

test('a mapping has a page of its own, with its DTL and its history', async () => {
  await studio.go('/mappings');
  await studio.see('customers-to-clients', studio.table('Mappings'));
  await studio.go('/mappings/products-to-items');
  await studio.see('"Oar Fram"', card('title'));
  await studio.audit();
  await page.getByText('DTL', { exact: true }).click();
  await studio.see('["add", "code", "_S.sku"]', page.getByRole('textbox', { name: 'DTL' }));
  await studio.follow('History');
  await studio.see('Created', studio.table('History'));
  await studio.press('Delete the mapping products-to-items');
  await studio.press('Delete mapping');
  await studio.seeHeading('Mappings');
  expect((await hub.query('{ mappings { id } }')).mappings).toEqual([{ id: 'customers-to-clients' }]);
});
