// The string constants of a Go program for linux/amd64. The linker stores them end to end, with nothing between them, so
// they are cut apart at every address that an instruction or a pointer refers to.

const LEA = 0x8d;
const RIP_RELATIVE = 0x05;

/** @param {Buffer} program */
export function stringsOf(program) {
  const [code, data] = ['.text', '.rodata'].map((name) => sectionOf(program, name));
  const isStart = new Uint8Array(data.size + 1);
  /** @param {number} address */
  const mark = (address) =>
    address >= data.address && address < data.address + data.size && (isStart[address - data.address] = 1);

  for (let at = code.offset; (at = program.indexOf(LEA, at + 1)) > 0 && at < code.offset + code.size;)
    if ((program[at - 1] & 0xfb) === 0x48 && (program[at + 1] & 0xc7) === RIP_RELATIVE)
      mark(code.address + (at + 6 - code.offset) + program.readInt32LE(at + 2));
  for (let at = data.offset; at + 8 <= program.length; at += 8)
    if (program.readUInt32LE(at + 4) === 0) mark(program.readUInt32LE(at));

  const strings = [];
  for (let start = 0, end; (end = isStart.indexOf(1, start + 1)) > 0; start = end)
    strings.push(program.toString('latin1', data.offset + start, data.offset + end));
  return strings.filter((text) => /^[\t\n -~]+$/.test(text));
}

/**
 * The paths of its source files, which klog and zap print as callers.
 * @param {Buffer} program
 */
export function sourcePathsOf(program) {
  return program.toString('latin1').match(/(?<=\0)[\w@.+!/-]{4,300}\.(?:go|s)(?=\0)/g) ?? [];
}

/**
 * @param {Buffer} program
 * @param {string} name
 */
function sectionOf(program, name) {
  if (program.toString('latin1', 0, 5) !== '\x7fELF\x02') throw new Error('Not a 64-bit ELF program.');
  /** @param {number} at */
  const numberAt = (at) => Number(program.readBigUInt64LE(at));
  const headers = Array.from({ length: program.readUInt16LE(0x3c) }, (_, index) => numberAt(0x28) + 64 * index);
  const names = numberAt(headers[program.readUInt16LE(0x3e)] + 24);
  const header = headers.find((at) => {
    const start = names + program.readUInt32LE(at);
    return program.toString('latin1', start, start + name.length + 1) === `${name}\0`;
  });
  if (header === undefined) throw new Error(`The program has no section ${name}.`);
  return { address: numberAt(header + 16), offset: numberAt(header + 24), size: numberAt(header + 32) };
}
