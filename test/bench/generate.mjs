// The input, as JSON Lines. The same row count gives the same bytes.
import fs from 'node:fs';

const SEED = 1;
let state;

/** A whole number from 0 up to, but not including, limit. */
function below(limit) {
  state = (state + 0x9e3779b9) | 0;
  let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) % limit;
}
const pick = (list) => list[below(list.length)];
const padded = (number, width) => String(number).padStart(width, '0');
const time = () => new Date(Date.UTC(2024, 0, 1) + below(63e6) * 1000).toISOString().replace('.000', '');

// No "ß" in a city: engines disagree on its capital.
const cities = [
  'Oslo',
  'Tromsø',
  'Bergen',
  'Malmö',
  'Łódź',
  'Lisbon',
  'Leeds',
  'Zürich',
  'Utrecht',
  'Austin',
  '東京',
  'Dublin',
];
const firstNames = [
  'Ada',
  'Bjørn',
  'Chloé',
  'David',
  'Emma',
  'Farid',
  'Grace',
  'Hana',
  'Ivan',
  'Julia',
  'Kofi',
  'Liam',
];
const lastNames = [
  'Hansen',
  'Müller',
  'Smith',
  "O'Brien",
  'Nguyen',
  'García',
  'Kowalski',
  'Okafor',
  'Rossi',
  'Tanaka',
];
const notes = [
  '',
  'Leave at the door',
  'Ring twice',
  'Mark it "fragile"',
  'Gate 4\nSecond floor',
  'Gift 🎁',
  'Call first',
  'No rush',
];
const words = [
  'north',
  'harbour',
  'blue',
  'standard',
  'retail',
  'annual',
  'pending',
  'direct',
  'legacy',
  'partner',
  'export',
  'blåbær',
];
const statuses = [
  'new',
  'new',
  'paid',
  'paid',
  'paid',
  'shipped',
  'shipped',
  'shipped',
  'returned',
  'cancelled',
];
const customerCount = (rows) => Math.ceil(rows / 10);

const line = () => ({ sku: `SKU-${padded(below(50000), 5)}`, qty: 1 + below(5), cents: 99 + below(20000) });
const order = (n, rows) => ({
  _id: `order-${padded(n, 8)}`,
  customer_id: `customer-${padded(below(customerCount(rows)), 7)}`,
  status: pick(statuses),
  created: time(),
  currency: pick(['EUR', 'NOK', 'USD']),
  ship: {
    first_name: pick(firstNames),
    last_name: pick(lastNames),
    city: pick(cities),
    zip: padded(below(1e5), 5),
  },
  note: pick(notes),
  lines: Array.from({ length: 1 + below(5) }, line),
});
const customer = (n) => ({
  _id: `customer-${padded(n, 7)}`,
  name: `${pick(firstNames)} ${pick(lastNames)}`,
  email: `user${n}@example.com`,
  city: pick(cities),
  segment: pick(['consumer', 'business', 'public']),
  since: time(),
});

/** Three systems know the same people, each in an order of its own. A tenth of the links lead nowhere. */
const personCount = (rows) => Math.ceil(rows / 3);
const linkOf = (n, rows, prime) => (below(10) ? (n * prime) % personCount(rows) : rows + n);
const contact = (n) => ({ ...customer(n), _id: `crm-${padded(n, 7)}` });
const employee = (n, rows) => ({
  _id: `payroll-${padded(n, 7)}`,
  mail: `User${linkOf(n, rows, 7919)}@Example.com`,
  number: n,
  city: pick(cities),
  salary: 30000 + below(90000),
  hired: time(),
});
const badge = (n, rows) => ({
  _id: `badge-${padded(n, 7)}`,
  employee: linkOf(n, rows, 104729),
  zones: [pick(words), `zone ${below(20)}`],
  issued: time(),
});

const columns = [
  ['text', 20, () => `${pick(words)} ${below(1000)}`],
  ['count', 20, () => below(1e5)],
  ['flag', 10, () => below(2) === 1],
  ['date', 5, time],
].flatMap(([kind, count, make]) =>
  Array.from({ length: count }, (_, i) => [`${kind}_${padded(i + 1, 2)}`, make]),
);
const wide = (n) =>
  Object.fromEntries([
    ['_id', `account-${padded(n, 8)}`],
    ['first_name', pick(firstNames)],
    ['last_name', pick(lastNames)],
    ['city', pick(cities)],
    ['status', below(10) ? 'open' : 'closed'],
    ...columns.map(([name, make]) => [name, make()]),
  ]);

/** Of 1,000 orders, 8 are updated, 1 is deleted and 1 gets a new neighbour. */
function changeOrder(old, n, rows) {
  const roll = below(1000);
  if (roll < 8) return [{ ...old, status: pick(statuses), lines: [...old.lines, line()] }];
  if (roll === 8) return [];
  return roll === 9 ? [old, order(rows + n, rows)] : [old];
}
const changeCustomer = (old) => [below(100) ? old : { ...old, name: `${old.name}-${pick(lastNames)}` }];
/** Of 1,000 employees, 8 get a raise, and 2 an address that leads nowhere. */
function changeEmployee(old) {
  const roll = below(1000);
  if (roll < 8) return [{ ...old, salary: old.salary + 1000 }];
  return [roll < 10 ? { ...old, mail: `${old._id}@example.org` } : old];
}

/** One record in a hundred gets these fields. */
const changing = (fields) => (old) => [below(100) ? old : { ...old, ...fields(old) }];

/** Public records from the package vega-datasets, over and over, each time with another id. */
function repeating(file, withId, listIn = (json) => json) {
  const path = new URL(`../../node_modules/vega-datasets/data/${file}`, import.meta.url);
  let records;
  return (n) => withId((records ??= listIn(JSON.parse(fs.readFileSync(path))))[n % records.length], n);
}

const shapes = {
  orders: { make: order, change: changeOrder },
  customers: { make: customer, change: changeCustomer, count: customerCount },
  wide: { make: wide, change: changing((old) => ({ count_01: old.count_01 + 1 })) },
  movies: {
    make: repeating('movies.json', (movie, n) => ({ _id: `movie-${n}`, ...movie })),
    change: changing((old) => ({ 'IMDB Votes': old['IMDB Votes'] + 1 })),
  },
  earthquakes: {
    make: repeating(
      'earthquakes.json',
      (quake, n) => ({ ...quake, id: `${quake.id}-${n}` }),
      (json) => json.features,
    ),
    change: changing(({ properties }) => ({ properties: { ...properties, felt: properties.felt + 1 } })),
  },
  crm: { make: contact, count: personCount },
  payroll: { make: employee, change: changeEmployee, count: personCount },
  badges: { make: badge, count: personCount },
};

/** Writes records of a shape to a file. A second file gets the same records with 1% changed. */
export function generate(shape, rows, file, changedFile) {
  const { make, change, count = () => rows } = shapes[shape];
  const total = count(rows);
  const append = (to, records) =>
    fs.appendFileSync(to, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  state = SEED;
  for (let start = 0; start < total; start += 1000) {
    const batch = Array.from({ length: Math.min(1000, total - start) }, (_, i) => make(start + i, rows));
    append(file, batch);
    if (changedFile)
      append(
        changedFile,
        batch.flatMap((record, i) => change(record, start + i, rows)),
      );
  }
}
