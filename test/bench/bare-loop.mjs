// The least that reading a log can cost in Node: decode it and find its line ends.
import { openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';

const descriptor = openSync(process.argv[2], 'r');
const buffer = Buffer.allocUnsafe(65_536);
const decoder = new StringDecoder();
let lines = 0;
for (let length; (length = readSync(descriptor, buffer)) > 0;) {
  const text = decoder.write(buffer.subarray(0, length));
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
}
console.log(lines);
