import { datasetsOf, inputStamp, updateLastSeen } from '@tahini/engine';
import { dropDataset, findDataset } from '@tahini/store';
import {
  configOf,
  randomEntity,
  randomId,
  randomKeys,
  randomMerge,
  randomNode,
  randomSteps,
} from './random-pipes';
import { upkeep } from './upkeep';

const MAX_PASSES = 20;

/** Does random things to a hub, and keeps `nodes` equal to its inputs and configs. */
export class History {
  /** The kinds of thing that have been done. */
  done = new Set();
  /** What each pump's inputs were at its last whole run. */
  stamps = new Map();

  constructor(hub, nodes, random) {
    Object.assign(this, { hub, nodes, random });
  }

  get pumps() {
    return this.nodes.filter(({ isReceiver }) => !isReceiver).map(({ id }) => id);
  }

  async act() {
    const choices = [
      [8, () => this.changeEntities()],
      [7, () => this.run(this.random.pick(this.pumps))],
      [3, () => this.runDisturbed()],
      [1, () => this.compact()],
      [2, () => this.changeConfig()],
      [2, () => this.startOver()],
    ];
    await this.random.pick(choices.flatMap(([weight, action]) => Array(weight).fill(action)))();
  }

  /** As a scheduler would, runs only the pumps whose inputs have changed, but in any order. */
  async settle() {
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      let isIdle = true;
      for (const id of pass < 2 ? this.random.shuffled(this.pumps) : this.pumps) {
        const stamp = await this.stampOf(id);
        if (this.stamps.get(id) === stamp) continue;
        isIdle = false;
        await this.run(id, {}, stamp);
      }
      if (isIdle) return;
    }
    throw new Error('The hub does not become idle.');
  }

  async stampOf(id) {
    const catalog = await this.hub.hub.catalog();
    const pipe = catalog.pipe(id);
    return inputStamp(catalog, pipe, await datasetsOf(this.hub.store, catalog, pipe));
  }

  async run(id, options = {}, stamp = undefined) {
    stamp ??= await this.stampOf(id);
    const { status, error, errorCode } = await this.hub.run(id, options);
    if (status === 'failed' && errorCode !== 'awaits-input') throw new Error(`${id} failed: ${error}`);
    if (status === 'stopped') this.done.add('stopped run');
    this.stamps.set(id, status === 'succeeded' ? stamp : undefined);
  }

  /** Before one of the run's transactions, stops it or pushes to a receiver. */
  async runDisturbed() {
    const { hub, random, nodes } = this;
    const transaction = hub.store.transaction.bind(hub.store);
    const stop = new AbortController();
    let left = 2 + random.below(4);
    hub.store.transaction = async (...work) => {
      if (--left === 0) {
        if (random.oneIn(2)) stop.abort();
        else {
          await this.changeEntities(random.pick(nodes.filter(({ isReceiver }) => isReceiver)));
          this.done.add('push during a run');
        }
      }
      return transaction(...work);
    };
    await this.run(random.pick(this.pumps), { signal: stop.signal, isRescan: random.oneIn(5) });
    hub.store.transaction = transaction;
  }

  async changeEntities(node = this.random.pick(this.nodes.filter(({ entities }) => entities))) {
    const changes = this.random.some(1, 4, () => this.changeEntity(node.entities));
    await (node.isReceiver ? this.hub.push(node.id, changes) : this.hub.save(configOf(node)));
  }

  changeEntity(entities) {
    const { random } = this;
    const _id = randomId(random);
    const old = entities.get(_id);
    const kind = old ? random.pick(['update', 'key change', 'key change', 'delete']) : 'insert';
    this.done.add(kind);
    if (kind === 'delete') {
      entities.delete(_id);
      return { ...random.pick([{ _id }, old, randomEntity(random, _id)]), _deleted: true };
    }
    const change = kind === 'update' ? { value: random.below(100) } : randomKeys(random);
    return entities.set(_id, old ? { ...old, ...change } : randomEntity(random, _id)).get(_id);
  }

  async changeConfig() {
    const { nodes, random } = this;
    const node = random.pick(nodes.filter(({ source }) => source));
    const earlier = nodes.slice(0, nodes.indexOf(node));
    const kind = random.pick(['new pipe', 'new transforms', ...(node.inputs ? ['new merge rules'] : [])]);
    const changed = {
      'new pipe': () => randomNode(random, node.id, earlier),
      'new transforms': () => ({ ...node, steps: randomSteps(random, node.id, earlier) }),
      'new merge rules': () => ({ ...node, ...randomMerge(random, node.inputs) }),
    }[kind]();
    nodes[earlier.length] = changed;
    await this.hub.save(configOf(changed));
    this.done.add(kind);
  }

  async startOver() {
    const { hub, random } = this;
    const kind = random.pick(['reset', 'rescan', 'deleted dataset']);
    const node = random.pick(
      this.nodes.filter(({ isReceiver }) => !isReceiver || kind === 'deleted dataset'),
    );
    this.stamps.delete(node.id);
    if (kind === 'reset') await updateLastSeen(hub.hub, 'test', node.id);
    else if (kind === 'rescan') await this.run(node.id, { isRescan: true });
    else {
      const dataset = await findDataset(hub.store, node.id);
      if (!dataset) return;
      await hub.store.transaction((tx) => dropDataset(tx, dataset));
      if (node.isReceiver) node.entities.clear();
    }
    this.done.add(kind);
  }

  async compact() {
    await upkeep(this.hub);
    if ((await findDataset(this.hub.store, 'r0'))?.removedCount) this.done.add('compaction');
  }
}

export const HISTORY_FEATURES = [
  ...['insert', 'update', 'key change', 'delete', 'new pipe', 'new transforms', 'new merge rules'],
  ...['reset', 'rescan', 'deleted dataset', 'stopped run', 'push during a run', 'compaction'],
];
