// Writes the types of "tahini/sdk" as one file, with Zod's, since a plugin's author has neither the sources nor Zod.
import { rollup } from 'rollup';
import { dts } from 'rollup-plugin-dts';

const types = await rollup({
  input: 'libs/plugins/src/sdk.ts',
  external: /^node:/,
  plugins: [dts({ tsconfig: 'tsconfig.base.json', respectExternal: true })],
  onwarn(warning) {
    if (warning.code !== 'CIRCULAR_DEPENDENCY') throw new Error(warning.message);
  },
});
await types.write({ file: 'dist/sdk.d.ts' });
