import { IconFileText } from '@tabler/icons-react';
import { memo, type ReactNode, useLayoutEffect, useRef } from 'react';
import { formatTime } from '../../design/figures';
import { matches } from '../../design/filters';
import { Empty, NothingMatches } from '../../design/states';
import { useAddress } from '../../use-address';
import classes from '../logs/log-view.module.css';

// eslint-disable-next-line no-control-regex -- The codes that colour a terminal start with an escape.
const colours = /\x1b\[[\d;]*m/g;
const clock = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });

const Line = memo(function Line({ line }: { line: string }): ReactNode {
  const [, time, text = line] = /^(\d{4}-\d\d-\d\dT[\d:.]+Z) (.*)/s.exec(line) ?? [];
  return (
    <div className={`${classes.line} ${classes.wrapped}`}>
      {time && (
        <time dateTime={time} title={formatTime(time)}>
          {clock.format(new Date(time))}
        </time>
      )}
      <span className={`${classes.message} ${classes.whole}`}>{text.replace(colours, '')}</span>
    </div>
  );
});

/** Follows the end of the log until the reader scrolls up. */
export function ContainerLog({ lines }: { lines: string[] }): ReactNode {
  const { q } = useAddress();
  const scroller = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  });

  const shown = lines.filter((line) => matches(q, line));
  if (lines.length === 0) return <Empty icon={IconFileText} title="It has written nothing yet" />;
  if (shown.length === 0) return <NothingMatches filters={['q']} />;
  return (
    <div className={classes.log}>
      <div
        ref={scroller}
        className={classes.scroller}
        role="log"
        aria-label="The microservice's log"
        aria-live="off"
        tabIndex={0}
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          follows.current = scrollTop + clientHeight > scrollHeight - 20;
        }}
      >
        {shown.map((line, index) => (
          <Line key={index} line={line} />
        ))}
      </div>
    </div>
  );
}
