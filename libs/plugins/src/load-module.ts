import { register } from 'node:module';
import { pathToFileURL } from 'node:url';
import { type PluginDefinition, z } from '@tahini/sdk';
import { cannotLoad, declared, type Kind, KINDS, type PluginPackage } from './package';
import { Watch, type Watched } from './watch';

const METHODS: Record<Kind, string[]> = {
  nodes: ['execute', 'submit'],
  sources: ['read'],
  transforms: ['open'],
  sinks: ['open', 'publish'],
  functions: ['evaluate'],
};

let isSdkLent = false;

/**
 * Makes `tahini/sdk` this hub's own, whatever copy a plugin has installed or lacks. So its values, its Problems and
 * the rules for outbound connections are the hub's too. It costs a thread, which shipped plugins do without.
 */
function lendSdk(): void {
  // Only the build defines a version, and only it has the hooks' file.
  if (isSdkLent || !process.env.TAHINI_VERSION) return;
  isSdkLent = true;
  register('./sdk-hooks.js', import.meta.url);
}

function definitionsOf(module: PluginDefinition, kind: Kind): Map<unknown, Record<string, unknown>> {
  const given: unknown = module[kind] ?? (kind === 'nodes' ? {} : []);
  if (typeof given !== 'object' || Array.isArray(given) === (kind === 'nodes'))
    throw cannotLoad(`Its module's "${kind}" is not ${kind === 'nodes' ? 'an object' : 'a list'}.`);
  return new Map(
    Object.entries(given!).map(([key, each]) => {
      const definition = Object(each) as Record<string, unknown>;
      return [kind === 'nodes' ? key : definition[kind === 'functions' ? 'name' : 'type'], definition];
    }),
  );
}

function checkDefinition(kind: Kind, name: string, definition: Record<string, unknown>): void {
  const has = (method: string): boolean => typeof definition[method] === 'function';
  const lacks = (what: string): never => {
    throw cannotLoad(`"${name}" has no ${what}.`);
  };
  if (!METHODS[kind].some(has)) lacks(METHODS[kind].map((each) => `"${each}"`).join(' or '));
  if (kind === 'nodes') return has('submit') && !has('status') ? lacks('"status"') : undefined;
  if (typeof definition.summary !== 'string') lacks('"summary"');
  if (kind === 'functions') {
    for (const list of ['params', 'examples'])
      if (!Array.isArray(definition[list])) lacks(`list of "${list}"`);
    if (!(definition.examples as unknown[]).every(Array.isArray))
      lacks('"examples" of the form [call, result]');
    return;
  }
  if (!(definition.config instanceof z.ZodObject)) lacks('"config" that is a z.object() of Zod 4');
  for (const list of ['aliases', 'systems', 'data', 'unsupported'])
    if (!Array.isArray(definition[list] ?? [])) throw cannotLoad(`The "${list}" of "${name}" is not a list.`);
  if (definition.needsSystem && !definition.systems) lacks('"systems", though it needs one');
  // What throws here would otherwise break every editor's completion.
  z.toJSONSchema(definition.config as z.ZodObject, { io: 'input', unrepresentable: 'any' });
  JSON.stringify(definition.example);
  if (kind === 'sinks' && definition.kind !== (has('open') ? 'outside' : 'publisher'))
    throw cannotLoad(`"${name}" is not made with defineSink or definePublisher.`);
}

function checkModule({ manifest }: PluginPackage, module: PluginDefinition): void {
  for (const kind of KINDS) {
    const [names, definitions] = [declared(manifest, kind), definitionsOf(module, kind)];
    for (const name of names) {
      const definition = definitions.get(name);
      if (!definition)
        throw cannotLoad(`Its manifest has "${name}" among its ${kind}, and its module does not.`);
      checkDefinition(kind, name, definition);
    }
    for (const name of definitions.keys())
      if (!names.includes(name as string))
        throw cannotLoad(
          `Its module has ${JSON.stringify(name)} among its ${kind}, and its manifest does not.`,
        );
  }
  if (module.connect && !manifest.system)
    throw cannotLoad('Its module has "connect", and its manifest no "system".');
}

/** Runs the plugin's module, and checks it against the manifest. */
export async function loadModule(
  found: PluginPackage,
  watched: Watched,
  timeoutMs: number,
): Promise<PluginDefinition> {
  const load = (): Promise<{ default?: { default?: unknown } }> => import(pathToFileURL(found.main).href);
  const { isShipped } = found.place;
  if (!isShipped) lendSdk();
  // From the first watch on, Node 20 tracks every promise of the thread.
  const exported = await (isShipped
    ? load()
    : new Watch(watched).call('loading its module', load, { timeoutMs }));
  // CommonJS that was compiled from an ES module has its default export one level down.
  const module = exported.default?.default ?? exported.default;
  if (typeof module !== 'object' || module === null)
    throw cannotLoad(
      'Its module has no default export.',
      'End it with "export default definePlugin({ ... })".',
    );
  checkModule(found, module);
  return module;
}
