import { setFlagsFromString } from 'node:v8';

/**
 * A report is over within a second, and a quarter of that goes to V8 compiling the parser. With smaller functions
 * inlined it compiles less, and the code runs as fast. Flags change between versions, and later ones have a cheaper
 * compiler, so this is only for the one on which it was measured: that of Node 20.
 */
export function compileLess(): void {
  if (process.versions.v8.startsWith('11.'))
    setFlagsFromString('--max-inlined-bytecode-size=60 --no-turbo-loop-peeling');
}
