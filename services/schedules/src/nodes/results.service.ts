import { Injectable } from '@nestjs/common';
import { requireSight } from '@tahini/engine';
import type { Rights } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import { findResult, type NodeResult, Store } from '@tahini/store';
import { parseCursor } from '@tahini/subgraph';

@Injectable()
export class ResultsService {
  constructor(private readonly store: Store) {}

  async get(rights: Rights, id: string): Promise<NodeResult> {
    const result = await findResult(this.store, parseCursor('id', id)!);
    if (!result)
      throw new Problem('unknown-result', {
        kind: 'missing',
        problem: `There is no result ${id}.`,
        remedy: 'Results go with their runs.',
      });
    requireSight(rights, result.quotes);
    return result;
  }
}
