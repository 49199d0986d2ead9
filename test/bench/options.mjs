import { parseArgs } from 'node:util';

const PARTS = ['transform', 'sync', 'confirm', 'merge', 'memory', 'project', 'hub'];
const HUB_PARTS = ['start', 'rest', 'busy', 'chain', 'pipes', 'preview', 'search'];
const EXTRA_PARTS = [
  'scale',
  'backup',
  'connectors',
  'studio',
  'log',
  'mappings',
  'slices',
  'soak',
  'workers',
  'features',
];
export const PEER_PARTS = ['transform', 'sync', 'confirm'];
const PEERS = ['node', 'duckdb', 'jsonata'];
const COUNTS = { rows: 500_000, rounds: 3, pipes: 1000, samples: 200, idle: 120, minutes: 20 };

const USAGE = `Usage: npm run bench -- [OPTION]...

  --only LIST    parts to run: ${PARTS.join(', ')}; or of the hub's: ${HUB_PARTS.join(', ')}
                 or, not run by default: ${EXTRA_PARTS.join(', ')}
  --connectors LIST  the files of test/bench/connectors to run, such as sql,kafka (default: all)
  --features REGEX   the rows of features to time, such as "log|backup" (default: all but the long ones)
  --keep DIR     keep the filled hubs of features there, so that the next run begins with copies of them
  --peers LIST   of ${PEERS.join(', ')} (default: node,duckdb)
  --skip-peers   run Tahini alone
  --chart        draw docs/performance.svg from this run: Tahini beside the best peer
  --rows N       records in a file; memory, search and log load twice as many, scale and studio ten times, and rest a fifth (default: ${COUNTS.rows})
  --rounds N     times to repeat each timing (default: ${COUNTS.rounds})
  --pipes N      pipes in the idle hub (default: ${COUNTS.pipes})
  --samples N    changes through the chain, and previews (default: ${COUNTS.samples})
  --minutes N    how long the soak lasts (default: ${COUNTS.minutes})
  --idle N       seconds to watch the idle hub (default: ${COUNTS.idle})`;

function count(name, text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new Error(`--${name} takes a whole number above 0.`);
}

function list(name, text, known) {
  const items = text.split(',');
  const unknown = items.find((item) => !known.includes(item));
  if (unknown === undefined) return items;
  throw new Error(`--${name} does not know "${unknown}".`);
}

function parse() {
  const text = (value) => ({ type: 'string', default: String(value) });
  const { values } = parseArgs({
    options: {
      ...Object.fromEntries(Object.entries(COUNTS).map(([name, value]) => [name, text(value)])),
      only: text(PARTS),
      peers: text('node,duckdb'),
      connectors: { type: 'string' },
      features: { type: 'string' },
      keep: { type: 'string' },
      'skip-peers': { type: 'boolean' },
      chart: { type: 'boolean' },
      help: { type: 'boolean' },
    },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  const parts = list('only', values.only, [...PARTS, ...HUB_PARTS, ...EXTRA_PARTS]);
  if (values.chart && (values['skip-peers'] || !parts.some((part) => PEER_PARTS.includes(part))))
    throw new Error(`--chart needs the peers, and one of the parts ${PEER_PARTS.join(', ')}.`);
  return {
    ...Object.fromEntries(Object.keys(COUNTS).map((name) => [name, count(name, values[name])])),
    parts: parts.flatMap((part) => (part === 'hub' ? HUB_PARTS : part)),
    chart: values.chart,
    connectors: values.connectors?.split(','),
    features: values.features && new RegExp(values.features, 'i'),
    keep: values.keep,
    peers: values['skip-peers'] ? [] : list('peers', values.peers, PEERS),
  };
}

export function readOptions() {
  try {
    if (process.platform !== 'linux') throw new Error('The benchmark needs Linux: it reads /proc.');
    return parse();
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exit(2);
  }
}
