import { Controller, Get } from '@nestjs/common';
import { Outages, Public } from '@tahini/subgraph';

@Controller('api')
export class HealthController {
  constructor(private readonly outages: Outages) {}

  @Public()
  @Get('ping')
  ping(): { status: string } {
    return { status: 'ok' };
  }

  @Public()
  @Get('health')
  async health(): Promise<{ status: string }> {
    const outage = await this.outages.check();
    if (outage) throw outage;
    return { status: 'ok' };
  }
}
