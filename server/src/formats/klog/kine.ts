// In k3s and its like, kine stands in for etcd and logs into the apiserver's journal, in logfmt.
import { readGoDurationMs } from '../../common/duration';
import type { Level } from '../../model/record';
import type { Line } from '../../model/source';
import { readIsoStamp } from '../../text/numbers';
import { sourceOfPrefix } from '../../text/prefix';
import { sliceLine } from '../../text/source-map';
import type { Header } from '../../text/wrappers/wrapper';
import { SUPERVISOR } from './messages/message';

/** The rest of what k3s logs is no matter of the apiserver's, except the line that ends their process. */
const KINE_LINE =
  /time="([^"]{19,40})" level=(?:(fatal) msg="|(\w+) msg="(?=Slow SQL|error while (?:range|get|list)|error in txn|Compact failed))/;
const STARTED = /started(?:: |=")(\d{4}-\d\d-\d\d)[ T]([\d:.]+)/;
const TOOK = /(?:total time: |" duration=)([\d.a-zµ]+)/;
const LEVELS: Record<string, Level> = { fatal: 'F', error: 'E', warning: 'W' };

export function readKineLine(line: Line): { message: Line; source: string; header: Header } | undefined {
  const { text } = line;
  const match = text.includes('" level=') ? KINE_LINE.exec(text) : null;
  if (!match) return undefined;
  const source = sourceOfPrefix(text.slice(0, match.index));
  if (match[2] && !/\b(?:k3s|rke2|k0s|kine)\b/.test(source)) return undefined;
  // The line's own time is in whole seconds.
  const [started, took] = [STARTED.exec(text), TOOK.exec(text)];
  const endStamp = started && took ? readIsoStamp(`${started[1]}T${started[2]}`, 0) + readGoDurationMs(took[1]) : NaN;
  return {
    message: sliceLine(
      line,
      match.index + match[0].length,
      text.length - Number(/[^=]"$/.test(text) && !text.includes('" duration=')),
    ),
    source,
    header: {
      level: LEVELS[match[2] ?? match[3]] ?? 'I',
      stamp: endStamp || readIsoStamp(match[1], 0),
      pid: 0,
      caller: match[2] && !text.includes('msg="apiserver ') ? SUPERVISOR : 'kine',
    },
  };
}
