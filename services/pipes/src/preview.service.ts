import { Inject, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Hub, Previews, PreviewThreads } from '@tahini/engine';
import { HUB_KEY } from '@tahini/subgraph';

@Injectable()
export class PreviewService extends Previews implements OnModuleDestroy {
  constructor(hub: Hub, @Inject(HUB_KEY) key: Buffer) {
    // The build puts the script beside the bundle.
    const script = new URL('preview-thread.js', import.meta.url);
    super(
      hub,
      new PreviewThreads(script, {
        databaseUrl: hub.store.url,
        key,
        dataDir: hub.dataDir,
        plugins: hub.plugins.places,
      }),
    );
  }

  onModuleDestroy(): Promise<void> {
    return this.threads.close();
  }
}
