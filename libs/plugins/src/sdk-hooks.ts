// Node runs this on a thread of its own. See lendSdk in load-module.ts.
import type { ResolveHook } from 'node:module';

export const resolve: ResolveHook = (specifier, context, next) =>
  specifier === 'tahini/sdk'
    ? { url: new URL('sdk.js', import.meta.url).href, shortCircuit: true }
    : next(specifier, context);
