// A screenshot of text is a third of its size with 256 colours. Playwright's PNG library only reads that format.
import { crc32, deflateSync } from 'node:zlib';
import { PNG } from 'playwright-core/lib/utilsBundle';

const SIGNATURE = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a]);
const EIGHT_BIT_PALETTE = [8, 3, 0, 0, 0];

/** @param {Buffer} png */
export function withSmallPalette(png) {
  const { width, height, data } = PNG.sync.read(png);
  const pixels = Array.from({ length: width * height }, (_, at) => data.readUIntBE(at * 4, 3));
  const { palette, indexOf } = choosePalette(pixels);
  // Each row starts with the number of its filter, which is zero for none.
  const rows = Buffer.alloc((width + 1) * height);
  pixels.forEach((colour, at) => (rows[at + Math.floor(at / width) + 1] = indexOf.get(colour)));
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', Buffer.concat([uint32(width), uint32(height), Buffer.from(EIGHT_BIT_PALETTE)])),
    chunk('PLTE', Buffer.from(palette.flat())),
    chunk('IDAT', deflateSync(rows, { level: 9 })),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

/** Takes, time and again, the colour that is served worst: by how far off it is and how often it occurs. */
function choosePalette(pixels) {
  const counts = new Map();
  for (const colour of pixels) counts.set(colour, (counts.get(colour) ?? 0) + 1);
  const colours = Array.from(counts, ([colour, count]) => {
    return { colour, count, channels: [colour >> 16, (colour >> 8) & 255, colour & 255], error: 2 ** 24, index: 0 };
  });
  const palette = [];
  while (palette.length < 256) {
    const { channels } = colours.reduce((a, b) => (b.error * b.count > a.error * a.count ? b : a));
    for (const other of colours) {
      const error = channels.reduce((sum, value, at) => sum + (value - other.channels[at]) ** 2, 0);
      if (error < other.error) Object.assign(other, { error, index: palette.length });
    }
    palette.push(channels);
  }
  return { palette, indexOf: new Map(colours.map(({ colour, index }) => [colour, index])) };
}

function chunk(type, content) {
  const body = Buffer.concat([Buffer.from(type), content]);
  return Buffer.concat([uint32(content.length), body, uint32(crc32(body))]);
}

function uint32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
