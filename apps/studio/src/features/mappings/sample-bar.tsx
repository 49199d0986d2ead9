import { IconChevronLeft, IconChevronRight, IconRefresh } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { IconButton } from '../../design/buttons';
import { formatCount } from '../../design/figures';
import { Quiet } from '../../design/links';
import type { Trial } from './use-trial';
import classes from './workspace.module.css';

/** Steps through the real entities whose values the fields show. */
export function SampleBar({
  trial: { preview, isBusy, index, show, readAgain },
}: {
  trial: Trial;
}): ReactNode {
  const count = preview?.sampled ?? 0;
  return (
    <div className={classes.sample} role="group" aria-label="Preview" aria-busy={isBusy}>
      {count > 0 && (
        <>
          <IconButton
            icon={IconChevronLeft}
            label="Preview the previous record"
            onClick={() => show((index + count - 1) % count)}
          />
          <span title={`Its id is ${preview!.name}`}>
            <Quiet>
              Sample {formatCount(index + 1)} of {formatCount(count)}
            </Quiet>
          </span>
          <IconButton
            icon={IconChevronRight}
            label="Preview the next record"
            onClick={() => show((index + 1) % count)}
          />
        </>
      )}
      <IconButton icon={IconRefresh} label="Read the sample again" onClick={readAgain} />
    </div>
  );
}
