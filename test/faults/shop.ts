import { expect } from '@jest/globals';
import { dataset, dtl, eventually, hops, pipe, receiver } from '@tahini/testing';
import { history } from './cluster';

const ORDERS = 75;
const CUSTOMERS = 25;

const byId = (entities, value) => Object.fromEntries(entities.map((each) => [each._id, value(each)]));
const changeOf = ({ _id, _deleted, serial, buyer }) => JSON.stringify([_id, !!_deleted, serial, buyer]);

/** A graph of pipes, with a model of what has been pushed to it. Every change has a serial number of its own. */
export class Shop {
  private readonly acknowledged = { orders: [], customers: [] };
  private serial = 0;

  /** `random(n)` gives a whole number below n. */
  constructor(
    private readonly name,
    private readonly random,
  ) {}

  get configs() {
    const [orders, customers, joined] = ['orders', 'customers', 'joined'].map((id) => this.id(id));
    const small = (id, source, transform = undefined) =>
      pipe(this.id(id), source, { batch_size: 5, transform });
    const buyer = hops(`${customers} c`, ['eq', '_S.customer', 'c._id'], { return: 'c.serial' });
    return [
      receiver(orders),
      receiver(customers),
      small('orders-copy', dataset(orders, { include_previous_versions: true })),
      small('joined', dataset(orders), dtl(['copy', 'serial'], ['add', 'buyer', buyer])),
      small('joined-copy', dataset(joined, { include_previous_versions: true })),
      small('lines', dataset(orders), dtl(['copy', 'serial'], ['create', '_S.lines'])),
      small('merged', {
        type: 'merge',
        datasets: [`${customers} c`, `${orders} o`],
        equality_sets: [['c._id', 'o.customer']],
        identity: 'first',
      }),
    ];
  }

  get changeCount() {
    return this.acknowledged.orders.length + this.acknowledged.customers.length;
  }

  /** Pushes to one hub after the other until one acknowledges. */
  async pushChanges(hubs, orderCount = 20) {
    for (const [kind, changes] of Object.entries(this.makeChanges(orderCount))) {
      let turn = this.serial;
      await eventually(async () => {
        const hub = hubs[turn++ % hubs.length];
        const { status } = await hub.request('POST', `/api/receivers/${this.id(kind)}/entities`, changes);
        expect(status).toBe(200);
      }, 60_000);
      this.acknowledged[kind].push(...changes);
    }
  }

  /** Holds once the hub has caught up. */
  async expectLatest(hub) {
    const [orders, customers] = [this.live('orders'), this.live('customers')];
    const found = async (id, value) => byId(await hub.live(this.id(id)), value);
    const serial = (entity) => entity.serial;
    const buyerOf = ({ customer }) => customers.filter(({ _id }) => _id === customer).map(serial);

    expect(await found('orders-copy', serial)).toEqual(byId(orders, serial));
    expect(await found('lines', serial)).toEqual(
      byId([...orders, ...orders.flatMap(({ lines }) => lines)], serial),
    );
    for (const id of ['joined', 'joined-copy']) {
      expect(await found(id, ({ serial, buyer }) => [serial, buyer])).toEqual(
        byId(orders, (order) => [order.serial, buyerOf(order)]),
      );
    }
    const groups = new Map();
    for (const { _id, customer = _id, serial } of [...customers, ...orders])
      groups.set(customer, [...(groups.get(customer) ?? []), serial]);
    const sorted = (lists) => lists.map((list) => [list].flat().sort().join()).sort();
    expect(sorted(Object.values(await found('merged', serial)))).toEqual(sorted([...groups.values()]));
  }

  async expectHistories(hub) {
    const changes = {};
    for (const { _id: id } of this.configs) {
      const versions = await history(hub, id);
      const last = new Map();
      const flawed = versions.filter((version, offset) => {
        const before = last.get(version._id);
        last.set(version._id, version);
        return (
          version._updated !== offset ||
          version._previous !== (before?._updated ?? null) ||
          version._hash === before?._hash
        );
      });
      expect({ id, flawed }).toEqual({ id, flawed: [] });
      changes[id] = versions.map(changeOf);
    }
    // A push that was stored but not acknowledged is sent again, and may then be there twice.
    for (const [kind, pushed] of Object.entries(this.acknowledged))
      expect([...new Set(changes[this.id(kind)])]).toEqual(pushed.map(changeOf));
    for (const id of ['orders', 'joined'])
      expect(changes[this.id(`${id}-copy`)]).toEqual(changes[this.id(id)]);
  }

  private id(name) {
    return `${this.name}-${name}`;
  }

  private live(kind) {
    return Object.values(byId(this.acknowledged[kind], (each) => each)).filter(({ _deleted }) => !_deleted);
  }

  private makeChanges(orderCount) {
    const { random } = this;
    const change = (_id) => ({ _id, serial: ++this.serial, _deleted: random(8) === 0 });
    const order = (id) => {
      const entity = change(id);
      const lines = Array.from({ length: random(4) }, (_, n) => ({
        _id: `${id}-${n}`,
        serial: entity.serial,
      }));
      return { ...entity, customer: `c${random(CUSTOMERS)}`, lines };
    };
    // Each order changes twice in a row, so that a batch that is copied again adds versions.
    const ids = Array.from({ length: orderCount }, () => `o${random(ORDERS)}`);
    return {
      customers: Array.from({ length: Math.ceil(orderCount / 5) }, () => change(`c${random(CUSTOMERS)}`)),
      orders: ids.flatMap((id) => [order(id), order(id)]),
    };
  }
}
