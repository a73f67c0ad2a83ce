// The line that kubernetes/apiserver's pkg/server/httplog/httplog.go prints at -v=3 when a request ends.
import { readGoDurationMs } from '../../common/duration';
import { matchesAt } from '../../common/strings';
import { type LoggedRequest, newRequest, Trait } from '../../model/request';
import { targetOfUri } from '../../common/request-uri';

/** How the three generations begin: from 1.19, in 1.18, and before. */
const START = /"HTTP" |verb="[A-Z]+" URI="|(?:GET|PUT|POST|PATCH|DELETE|HEAD|OPTIONS) \//y;
const FIRST_CHARACTERS = new Uint8Array(128).map((_, code) => Number('"vGPDHO'.includes(String.fromCharCode(code))));

const PLAIN = String.raw`[^"\\\n]*`;
/** A request that waited in no filter. */
const USUAL_LINE = new RegExp(
  String.raw`"HTTP" verb="(\w+)" URI="(${PLAIN})" latency="(${PLAIN})" userAgent="(${PLAIN})" audit-ID="(${PLAIN})"` +
    String.raw` srcIP="(${PLAIN}):\d+" apf_pl="(${PLAIN})" apf_fs="${PLAIN}" apf_iseats=\d+ apf_fseats=\d+` +
    String.raw` apf_additionalLatency="${PLAIN}" (?:apf_init_latency="${PLAIN}" )?(apf_execution_time="${PLAIN}" )?resp=(\d\d\d)\b`,
  'y',
);
/** A multi-line value, such as the stack of an unexpected status, ends the fields that are read. */
const FIELD = / ?([\w-]{1,40})=(?:"([^"\\]*(?:\\.[^"\\]*){0,4096})"|([^\s"<]+))/y;
const OLD_LINE = /([A-Z]+) (\/\S*): \(([\d.]+[^\s)]{1,20})\) (\d{1,3}|hijacked)/y;
/** Before 1.12 the user agent is printed as a list. */
const OLD_SENDER = /\[(?:\[([^\n]{0,1024})\]|([^\n[]{0,1024})) (\S{1,60}):\d+\]\s*$/;

/** Asked of every record, so its first character settles it for most. */
export function startsHttpLine(text: string, start: number): boolean {
  return FIRST_CHARACTERS[text.charCodeAt(start)] === 1 && matchesAt(START, text, start);
}

/** The request of the message that starts at `start`. The caller knows its time, which is when it ended. */
export function readHttpLine(text: string, start: number): LoggedRequest | undefined {
  USUAL_LINE.lastIndex = start;
  const usual = USUAL_LINE.exec(text);
  if (!usual) return readOldLine(text, start) ?? readFields(text, start);
  const request = requestOf(usual[1], usual[2], usual[3], usual[9]);
  request.userAgent = usual[4];
  request.auditId = usual[5];
  request.address = withoutBrackets(usual[6]);
  request.priorityLevel = usual[7];
  if (request.code === 429 && usual[8] === undefined) markRejected(request);
  return request;
}

function readFields(text: string, start: number): LoggedRequest | undefined {
  const fields = new Map<string, string>();
  FIELD.lastIndex = text.startsWith('"HTTP"', start) ? start + '"HTTP"'.length : start;
  for (let field; fields.size < 40 && (field = FIELD.exec(text));) {
    if (fields.has(field[1])) break;
    fields.set(field[1], field[2] ?? field[3]);
  }
  const [verb, uri, latency] = ['verb', 'URI', 'latency'].map((key) => fields.get(key));
  const status = fields.has('hijacked') ? 'hijacked' : fields.get('resp');
  if (verb === undefined || uri === undefined || latency === undefined || status === undefined) return undefined;

  // JSON logs escape the ampersand.
  const request = requestOf(verb, uri.replaceAll('\\u0026', '&'), latency, status);
  request.userAgent = (fields.get('userAgent') ?? fields.get('UserAgent') ?? '').replace(/\\(["\\])/g, '$1');
  request.auditId = fields.get('audit-ID') ?? '';
  request.address = withoutBrackets((fields.get('srcIP') ?? '').replace(/:\d+:?$/, ''));
  request.priorityLevel = fields.get('apf_pl') ?? '';
  request.listedMs = durationOf(fields.get('watchlist_init_latency') ?? '');
  // Seats came in the same release as the execution time. Without them, its absence means nothing.
  const isRejected = request.code === 429 && fields.has('apf_iseats') && !fields.has('apf_execution_time');
  const ms = (key: string): number => durationOf(fields.get(key) ?? '') || 0;
  const authenticationMs = ms('fl_authentication');
  const authorizationMs = ms('fl_authorization');
  const queueMs = ms('fl_priorityandfairness');
  if (authenticationMs + authorizationMs + queueMs > 0) request.phases = { authenticationMs, queueMs, authorizationMs };
  if (isRejected) markRejected(request);
  return request;
}

/** The queue's own time is printed only for a request that got past it. One that did not spent all its time there. */
function markRejected(request: LoggedRequest): void {
  request.traits |= Trait.Throttled;
  const authenticationMs = request.phases?.authenticationMs ?? 0;
  request.phases = { authenticationMs, queueMs: Math.max(0, request.elapsedMs - authenticationMs) || 0 };
}

function readOldLine(text: string, start: number): LoggedRequest | undefined {
  OLD_LINE.lastIndex = start;
  const line = OLD_LINE.exec(text);
  if (!line) return undefined;
  const request = requestOf(line[1], line[2], line[3], line[4]);
  const sender = OLD_SENDER.exec(text.slice(Math.max(OLD_LINE.lastIndex, text.length - 1200)));
  request.userAgent = sender?.[1] ?? sender?.[2] ?? '';
  request.address = withoutBrackets(sender?.[3] ?? '');
  return request;
}

function requestOf(verb: string, uri: string, latency: string, status: string): LoggedRequest {
  const request = newRequest('http', targetOfUri(verb, uri));
  request.elapsedMs = durationOf(latency);
  request.code = status === 'hijacked' ? 101 : status.length === 3 ? Number(status) || 0 : 0;
  if (request.code === 101) request.traits |= Trait.LongRunning;
  return request;
}

/** Some releases' JSON logs give a duration as a number of seconds. */
function durationOf(text: string): number {
  const durationMs = readGoDurationMs(text);
  return Number.isNaN(durationMs) && text !== '' ? Number(text) * 1000 : durationMs;
}

function withoutBrackets(host: string): string {
  return host.startsWith('[') ? host.slice(1, -1) : host;
}
