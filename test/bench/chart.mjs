// Tahini beside the best peer of each work, as an SVG.
const WIDTH = 860;
const MARGIN = 24;
const BARS_X = 250;
const BARS_WIDTH = 320;
const BAR = 16;
const ROW = 56;
const HEAD = 72;
const LINE = 18;
const LINE_CHARACTERS = 115;

// It brings its own background, since a page's theme need not be the one that an image is told of.
const STYLE = `
  svg { --page: #fff; --edge: #d8d4cc; --text: #211e19; --faint: #625d54; --tahini: #b9791a; --peer: #9a968e;
    --win: #17692f; --loss: #b3261e; font: 13px system-ui, sans-serif }
  @media (prefers-color-scheme: dark) {
    svg { --page: #191714; --edge: #3d3932; --text: #f0ece4; --faint: #b0aa9e; --tahini: #e8bd75; --peer: #77726a;
      --win: #7fd492; --loss: #ff9d94 }
  }
  text { fill: var(--text) } .faint { fill: var(--faint) } .title { font-size: 17px; font-weight: 600 }
  .page { fill: var(--page); stroke: var(--edge) } line { stroke: var(--edge) }
  .tahini { fill: var(--tahini) } .peer { fill: var(--peer) }
  .win, .loss, .level { font-size: 14px; font-weight: 600; text-anchor: end }
  .win { fill: var(--win) } .loss { fill: var(--loss) }
`;

const escaped = (words) => words.replaceAll('`', '').replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const text = (x, y, words, kind) =>
  `<text x="${x}" y="${y}"${kind ? ` class="${kind}"` : ''}>${escaped(words)}</text>`;

function verdictOf({ tahini, peer }) {
  const ratio = (Math.max(tahini, peer) / Math.min(tahini, peer)).toFixed(1);
  if (ratio === '1.0') return ['level', 'level'];
  return tahini < peer ? [`${ratio}× as fast`, 'win'] : [`${ratio}× as slow`, 'loss'];
}

function rowOf(contest, index) {
  const { work, tahini, peer, peerName } = contest;
  const top = HEAD + index * ROW;
  const bar = (y, name, seconds, kind) => {
    const width = Math.max(1, Math.round((BARS_WIDTH * seconds) / Math.max(tahini, peer)));
    return [
      `<rect x="${BARS_X}" y="${y}" width="${width}" height="${BAR}" rx="2" class="${kind}"/>`,
      text(BARS_X + width + 8, y + 13, `${name} ${seconds.toFixed(2)} s`, kind === 'peer' && 'faint'),
    ];
  };
  return [
    `<line x1="${MARGIN}" x2="${WIDTH - MARGIN}" y1="${top}" y2="${top}"/>`,
    text(MARGIN, top + 33, work),
    ...bar(top + 10, 'Tahini', tahini, 'tahini'),
    ...bar(top + 30, peerName, peer, 'peer'),
    text(WIDTH - MARGIN, top + 33, ...verdictOf(contest)),
  ];
}

/** Each contest is a `work`, with the seconds of `tahini` and of the `peer` that is called `peerName`. */
export function chartOf(contests, setting) {
  const lines = `${setting.join(', ')}.`.match(new RegExp(`\\S.{0,${LINE_CHARACTERS}}(?= |$)`, 'g'));
  const foot = HEAD + contests.length * ROW;
  const height = foot + MARGIN + lines.length * LINE;
  const title = 'Tahini beside the best hand-written pipeline';
  const summary = contests.map((contest) => `${contest.work}: ${verdictOf(contest)[0]}.`).join(' ');
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">`,
    `<title>${title}</title>`,
    `<desc>${escaped(summary)}</desc>`,
    `<style>${STYLE}</style>`,
    `<rect x="0.5" y="0.5" width="${WIDTH - 1}" height="${height - 1}" rx="8" class="page"/>`,
    text(MARGIN, 34, title, 'title'),
    text(MARGIN, 55, 'A shorter bar is faster. Each pair has its own scale.', 'faint'),
    ...contests.flatMap(rowOf),
    ...lines.map((line, index) => text(MARGIN, foot + (index + 1) * LINE + 4, line, 'faint')),
    '</svg>\n',
  ].join('\n');
}
