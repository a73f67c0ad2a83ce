// On a small log, a third of the command's time goes to compiling it. So the build runs it once and keeps V8's bytecode.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';

/**
 * Rewrites the bundle to start from the `.cache` file beside it. Without that file, or under another version of Node,
 * it is compiled as any script is.
 * @param {string} bundlePath
 * @param {string[]} warmUpArguments
 */
export function addCodeCache(bundlePath, warmUpArguments) {
  const cachePath = bundlePath.replace(/\.js$/, '.cache');
  // `require` takes no cache, so the program has to be a string. Its lines keep their numbers, for the source map.
  const program = `(function(require,__filename,__dirname){${readFileSync(bundlePath, 'utf8').replace(/^#!.*/, '')}\n})`
    // One character beyond Latin-1 would make V8 hold all of it in two bytes a character.
    .replace(/[^\0-\x7f]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
  // V8 compares only the length of the source, and would run the cache of another build.
  const digest = createHash('sha256').update(program).digest('hex');
  writeFileSync(
    bundlePath,
    `#!/usr/bin/env node
let cachedData;
try {
  const cache = require('node:fs').readFileSync(__dirname + '/${basename(cachePath)}');
  if (cache.toString('latin1', 0, ${digest.length}) === '${digest}') cachedData = cache.subarray(${digest.length});
} catch {}
exports.script = new (require('node:vm').Script)(${JSON.stringify(program)}, { cachedData, filename: __filename });
exports.script.runInThisContext()(require, __filename, __dirname);
`,
  );
  const warmUp = `const { script } = require(${JSON.stringify(bundlePath)});
process.on('exit', () => {
  const path = ${JSON.stringify(cachePath)};
  fs.writeFileSync(path + '.part', Buffer.concat([Buffer.from('${digest}'), script.createCachedData()]));
  fs.renameSync(path + '.part', path);
});`;
  spawnSync(process.execPath, ['--eval', warmUp, ...warmUpArguments], { stdio: 'ignore' });
}
