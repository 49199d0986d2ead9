import { decode, type Entity, isDict } from '@tahini/entity';
import { bodyOf, type Change, contentOf } from '@tahini/store';

const childrenOf = ({ $children }: Entity): Entity[] => [$children ?? []].flat().filter(isDict);

/** Keeps each child that the previous version had, and this one lacks, as a deleted child. */
export function withChildren(entity: Entity): Change {
  const content = contentOf(entity);
  const children = childrenOf(entity);
  const ids = new Set(children.map(({ _id }) => _id));
  return {
    ...content,
    after(previousBody: string) {
      const previous = decode(previousBody) as Entity;
      const gone = childrenOf(previous).filter(({ _id }) => !ids.has(_id));
      if (gone.length === 0) return content;
      const including = (deleted: Entity[]): ReturnType<typeof contentOf> =>
        contentOf({
          ...entity,
          $children: [...children, ...deleted.map((child) => ({ ...child, _deleted: true }))],
        });
      // Children that were deleted earlier stay only as long as nothing else changes.
      const same = including(gone);
      return bodyOf(same) === previousBody
        ? same
        : including(gone.filter(({ _deleted }) => _deleted !== true));
    },
  };
}
