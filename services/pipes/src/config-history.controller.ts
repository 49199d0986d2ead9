import { Controller, Get, type StreamableFile } from '@nestjs/common';
import { decode, encode, isDict, jsonArray } from '@tahini/entity';
import { type Rights } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import { type ChangeFilter, type RecordedChange, Store } from '@tahini/store';
import { CallerRights, JSON_TYPE, QueryParameters, Rule, streamedReply } from '@tahini/subgraph';
import { findSeenChanges } from './seen-changes';

const PAGE_CHANGES = 20;

function textOf(change: RecordedChange): string {
  const { kind, id, text, previousText, changedAt } = change;
  const content = decode(text ?? previousText!, { ignoreTags: true });
  const config = kind === 'variable' ? { type: kind, value: content } : content;
  return encode({
    ...(isDict(config) && config),
    _id: id,
    _deleted: text === null,
    _updated: change.key,
    _ts: changedAt.getTime() * 1000,
    _change: {
      kind,
      revision: change.revision,
      origin: change.origin,
      at: changedAt.toISOString(),
      by: change.changedByEmail,
      text,
    },
  });
}

function idsIn(query: QueryParameters): string[] {
  // No id has a slash.
  const ids = [query.text('entity_id') ?? [], query.text('entity_ids')?.split('/') ?? []].flat();
  if (ids.length > 0) return ids;
  throw new Problem('invalid-parameter', { problem: 'The parameter "entity_id" is missing.' });
}

@Controller('api/config-history')
export class ConfigHistoryController {
  constructor(private readonly store: Store) {}

  @Get('entity')
  @Rule('role')
  entity(@CallerRights() rights: Rights, @QueryParameters() query: QueryParameters): StreamableFile {
    const ids = idsIn(query.allow('entity_id', 'entity_ids', 'since', 'limit', 'reverse'));
    const filter = { ids, oldestFirst: !query.flag('reverse'), limit: query.integer('limit') ?? Infinity };
    return streamedReply(
      jsonArray(this.pages(rights, filter, query.integer('since', -1)), textOf),
      JSON_TYPE,
    );
  }

  private async *pages(
    rights: Rights,
    filter: ChangeFilter,
    since: number | undefined,
  ): AsyncGenerator<RecordedChange[]> {
    for (let left = filter.limit, last = since; left > 0;) {
      const range = { [filter.oldestFirst ? 'after' : 'before']: last, limit: Math.min(left, PAGE_CHANGES) };
      const page = await findSeenChanges(this.store, rights, { ...filter, ...range });
      yield page;
      if (page.length < range.limit) return;
      [left, last] = [left - page.length, page.at(-1)!.key];
    }
  }
}
