import { Controller, HttpCode, Param, Post } from '@nestjs/common';
import { acceptCallback, Hub } from '@tahini/engine';
import { Public } from '@tahini/subgraph';

@Controller('api/callbacks')
export class CallbackController {
  constructor(private readonly hub: Hub) {}

  @Post(':task/:signature')
  @Public()
  @HttpCode(204)
  accept(@Param('task') key: string, @Param('signature') signature: string): Promise<void> {
    return acceptCallback(this.hub, key, signature);
  }
}
