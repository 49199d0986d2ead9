import { Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { type Rights } from '@tahini/policy';
import { Problem } from '@tahini/problem';
import {
  Caller,
  CallerRights,
  chooseOperation,
  JsonText,
  QueryParameters,
  RequestBody,
  Rule,
} from '@tahini/subgraph';
import { pumpResource } from './pipe-resource';
import { PipesService } from './pipes.service';
import { PumpService } from './pump.service';

const SLICE = 'slice.';

@Controller('api/pipes/:id/pump')
export class PumpController {
  constructor(
    private readonly pumps: PumpService,
    private readonly pipes: PipesService,
  ) {}

  @Get()
  @JsonText()
  @Rule('read_config', { pipe: 'id' })
  async get(@CallerRights() rights: Rights, @Param('id') id: string): Promise<string> {
    return pumpResource(rights, await this.pipes.get(id));
  }

  @Post()
  @HttpCode(200)
  @JsonText()
  @Rule('run_pump_operation', { pipe: 'id' })
  async operate(
    @CallerRights() rights: Rights,
    @Caller() caller: Caller,
    @Param('id') id: string,
    @QueryParameters() query: QueryParameters,
    @RequestBody() body: RequestBody,
  ): Promise<string> {
    const form = await body.form();
    const field = (name: string): string | undefined => form.get(name) ?? query.text(name);
    const slice = [...form, ...query.all]
      .filter(([name]) => name.startsWith(SLICE))
      .map(([name, value]) => ({ key: name.slice(SLICE.length), value }));
    const confirmsDeletes = field('confirm-deletes')?.toLowerCase() === 'true';
    const operations = new Map<string, () => Promise<unknown>>([
      ['start', () => this.pumps.start(caller, id, { confirmsDeletes })],
      ['confirm-deletes', () => this.pumps.start(caller, id, { confirmsDeletes: true })],
      ['start-rescan', () => this.pumps.start(caller, id, { isRescan: true, confirmsDeletes })],
      ['start-slice', () => this.pumps.startSlice(caller, id, slice, { confirmsDeletes })],
      ['remove-slice', () => this.pumps.startSlice(caller, id, slice, { removes: true })],
      ['retry', () => this.pumps.resolveFailures(caller, id, 'retrying')],
      ['discard-retries', () => this.pumps.resolveFailures(caller, id, 'dismissed')],
      ['restart', () => this.pumps.restart(caller, id)],
      ['stop', () => this.pumps.stop(caller, id)],
      ['enable', () => this.pumps.setDisabled(caller, [id], false)],
      ['disable', () => this.pumps.setDisabled(caller, [id], true, field('comment'))],
      ['reset', () => this.pumps.updateLastSeen(caller, id)],
      ['update-last-seen', () => this.pumps.updateLastSeen(caller, id, field('last-seen'))],
      ['set-last-seen-to-end', () => this.pumps.skipToEnd(caller, id)],
      ['import-last-seen', () => this.pumps.importLastSeen(caller, id, field('last-seen'))],
    ]);
    const operate = chooseOperation(operations, field('operation'));
    if (slice.length > 0 && !field('operation')!.endsWith('-slice')) {
      throw new Problem('invalid-slice', {
        problem: `The operation "${field('operation')}" acts on the whole pipe, and takes no slice.`,
        remedy: 'Use start-slice or remove-slice.',
      });
    }
    await operate();
    return this.get(rights, id);
  }
}
