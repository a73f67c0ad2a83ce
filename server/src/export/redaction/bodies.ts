// Cuts out the objects that a log holds as JSON. This works on the text as it is written, since only the escapes tell a
// body's own quotes from those in its strings.
import { lineBreaksOf } from '../../common/plain-view';

/** A quote inside any number of JSON strings and perhaps a CSV cell. */
const QUOTE = String.raw`\\{0,31}(?:""?|u0022)`;
const SPACE = String.raw`(?:\s|\\{1,4}[nrt]){0,200}`;
/** `extra` holds a credential's IDs, and whatever else an authenticator knows of the user. */
const WHOLE_KEY = String.raw`(?:[Rr]equest|[Rr]esponse)_?[Oo]bject|extra|protoPayload[._](?:request|response)|patch[._]webhook`;
/** An export that flattens an event gives each value of a body a key of its own, with the path to it. */
const BODY_KEY = String.raw`(?:[\w@.]{1,60}[._])?(?:${WHOLE_KEY})(?:[._[/][^"\n]{0,500}?)?`;
/** These are objects in Google's audit log, and strings that we need in etcd's. */
const OBJECT_KEY = 'request|response';
const MEMBER = String.raw`(?<quote>${QUOTE})(?:(?:${BODY_KEY})\k<quote>\s*:\s*|(?:${OBJECT_KEY})\k<quote>\s*:\s*(?=[{[]))`;
const named = (key: string, value: string): string => `${QUOTE}${key}${QUOTE}: ?${QUOTE}${value}`;
const AUDIT_OR_STATUS = String.raw`(?:Event|Status)\b(?![^{]{0,60}${named('apiVersion', 'events')})|EventList(?![^{]{0,60}${named('apiVersion', 'v1')})`;
const OBJECT_START = [
  named('kind', `(?!${AUDIT_OR_STATUS})[A-Z]`),
  `${named('apiVersion', String.raw`(?!audit\.)[\w./-]+`)}${QUOTE},${SPACE}${QUOTE}(?:binaryData|data|items|kind|metadata|spec)\\b`,
].join('|');
/** From -v=8 on, a client logs what it sends and gets. */
const LOGGED_BODY = String.raw`(?:Request|Response) Body(?:: |${QUOTE} body=(?:${QUOTE}|<\s+))(?=[{[])`;
const OBJECT = `(?<label>${LOGGED_BODY})|(?=\\{${SPACE}(?:${OBJECT_START}))`;
const [ANY_BODY, OBJECT_ALONE] = [`${MEMBER}|${OBJECT}`, OBJECT].map((source) => new RegExp(source, 'g'));
/** Members are slow to look for, and most logs have none. */
const MAY_HOLD_MEMBER = new RegExp(String.raw`${WHOLE_KEY}|(?:"|u0022)(?:${OBJECT_KEY})[\\"]`);
const MAY_HOLD_OBJECT = /Body|kind|apiVersion/;
const FIRST_QUOTE = new RegExp(QUOTE);

/** What `tail -c` or a rotation leaves of an event: the end of a body, and the members after it. */
const HEADLESS_EVENT =
  /^((?:[^"\n]{0,300}? std(?:out|err) [PF] |\{"log":")?)(?![^\n]*auditID)[^\n]*[}\]],(?=\\*"requestReceivedTimestamp)/;

export interface WithoutBodies {
  text: string;
  /** The text ends inside a body. */
  isOpen: boolean;
}

export function withoutBodies(block: string): WithoutBodies {
  const text = block.replace(HEADLESS_EVENT, '$1');
  const body = MAY_HOLD_MEMBER.test(text) ? ANY_BODY : MAY_HOLD_OBJECT.test(text) ? OBJECT_ALONE : undefined;
  if (!body) return { text, isOpen: false };
  let [result, done, isOpen] = ['', 0, false];
  body.lastIndex = 0;
  for (let match; (match = body.exec(text));) {
    const { quote } = match.groups ?? {};
    const start = body.lastIndex;
    const end = findEnd(text, start, quote ?? FIRST_QUOTE.exec(text.slice(start, start + 300))?.[0] ?? '"');
    isOpen = end === Infinity;
    const before = text.slice(done, quote ? match.index : start);
    const comma = quote ? /^\s*,/.exec(text.slice(end, end + 100))?.[0] : undefined;
    done = Math.min(end + (comma?.length ?? 0), text.length);
    result += !quote ? `${before}{}` : comma ? before : withoutLastComma(before);
    result += lineBreaksOf(text.slice(match.index, done));
    body.lastIndex = Math.max(done, start + 1);
    if (quote && !comma && before.trim() === '') result = withoutLastComma(result);
  }
  return { text: result + text.slice(done), isOpen };
}

function withoutLastComma(text: string): string {
  const end = text.trimEnd().length;
  return text[end - 1] === ',' ? text.slice(0, end - 1) + text.slice(end) : text;
}

/** The end of the value at `start`, whose quotes are written as `quote`. One that is cut off ends with its line. */
function findEnd(text: string, start: number, quote: string): number {
  const mark = quote.replace(/^\\+/, '');
  const ownBackslashes = quote.length - mark.length;
  const head = text.slice(start, start + 100);
  const scalar = /^(?:null|true|false|-?\d[\d.eE+-]*)/.exec(head);
  if (scalar) return start + scalar[0].length;
  const isIndented = /^[{[]\s*[\r\n]/.test(head);
  const token = new RegExp(String.raw`(?<!\\)(\\*)${mark}|[{}[\]]|[\r\n]${isIndented ? '(?=\\{)' : ''}`, 'g');
  token.lastIndex = start;
  let [depth, isInString] = [0, false];
  for (let match; (match = token.exec(text));) {
    const [found, backslashes] = match as (string | undefined)[];
    if (found === '\n' || found === '\r') return match.index;
    if (backslashes !== undefined) {
      // Each string around the body doubles its backslashes, and adds one to a quote.
      const inner = (backslashes.length - ownBackslashes) / (ownBackslashes + 1);
      if (!Number.isInteger(inner) && mark !== 'u0022') return match.index;
      if (inner % 2 === 0) isInString = !isInString;
    } else if (!isInString) depth += found === '{' || found === '[' ? 1 : -1;
    if (depth <= 0 && !isInString) return token.lastIndex;
  }
  return Infinity;
}
