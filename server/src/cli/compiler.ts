import { setFlagsFromString } from 'node:v8';

/**
 * The V8 of Node 20 has no tier between its quick compiler and its thorough one, and spends a third of a report on
 * 100 MB in the thorough one. These have it compile fewer functions, and fewer copies of each. They are read anew for
 * every function, so they may change while it runs. The collector's flags may not.
 */
const THRIFTY = [
  '--ticks-before-optimization=8',
  '--max-bytecode-size-for-early-opt=0',
  '--max-inlined-bytecode-size=150',
  '--no-turbo-loop-peeling',
];

/** Call it once Node's own modules are loaded: their cached code is only used under the flags that it was made with. */
export function tuneCompiler(): void {
  if (process.versions.v8.startsWith('11.3.')) for (const flag of THRIFTY) setFlagsFromString(flag);
}
