import { Controller, Get, Header } from '@nestjs/common';
import { prometheusContentType, Registry } from 'prom-client';
import { Hub } from '@tahini/engine';
import { type Rights } from '@tahini/policy';
import { CallerRights } from '../access';
import { QueryParameters } from '../query-parameters';
import { Rule } from '../rule';
import { hubMetrics } from './hub-metrics';
import { processMetrics } from './process-metrics';

@Controller('metrics')
export class MetricsController {
  constructor(private readonly hub: Hub) {}

  /** With several replicas, scrape each for `process`, and any one for `hub`. */
  @Get()
  @Rule('read_config')
  @Header('content-type', prometheusContentType)
  async metrics(@CallerRights() rights: Rights, @QueryParameters() query: QueryParameters): Promise<string> {
    const scope = query.allow('scope').choice('scope', ['hub', 'process']);
    const registries = [
      ...(scope === 'hub' ? [] : [processMetrics(this.hub)]),
      ...(scope === 'process' ? [] : [await hubMetrics(this.hub, rights)]),
    ];
    return Registry.merge(registries).metrics();
  }
}
