import Sequencer from '@jest/test-sequencer';

/** Short files that take long. Without timings from an earlier run, Jest would start them last, beside an idle core. */
const SLOW =
  /(opensearch|tutorial|manual-commands|packed|full-disk|bench|incremental|random-faults|queues)\.test\.ts$/;

export default class SlowFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => SLOW.test(b.path) - SLOW.test(a.path));
  }
}
