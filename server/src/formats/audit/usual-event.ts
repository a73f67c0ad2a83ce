// Nearly every event is one that the apiserver wrote without bodies, for a request that went well. One pattern reads
// that at twice the speed of JSON.parse. test/formats/audit-event.test.ts holds both to the same result.
import { type LoggedRequest, newRequest } from '../../model/request';
import { traitsOf } from '../../common/request-uri';
import { readInteger, readTimeOfDayMs } from '../../text/numbers';
import { parseJson } from '../../text/objects';
import { annotate, DECISION } from './annotations';
import { setOutcome } from './event';
import { elapsedMs, midnightOf } from './times';
import { isObject } from './values';

/** A pattern's stack grows with the text. */
const MAX_CHARS = 16_384;

const PLAIN = String.raw`[^"\\]*`;
const STRINGS = String.raw`\["${PLAIN}"(?:,"${PLAIN}")*\]`;
const member = (key: string, value = `(${PLAIN})`): string => `(?:,"${key}":"${value}")?`;
/** In short pieces, which V8 copies. A longer one would be a slice, whose characters are slower to read. */
const TIME = String.raw`"(\d\d\d\d-\d\d-\d\d)T(\d\d:\d\d:\d\d)\.(\d\d\d\d\d\d)Z"`;
const USUAL_EVENT = new RegExp(
  [
    String.raw`\{"kind":"Event","apiVersion":"audit\.k8s\.io/v1","level":"\w+","auditID":"(${PLAIN})"`,
    `,"stage":"(?:ResponseComplete|Response(S)tarted|Request(R)eceived)"`,
    String.raw`,"requestURI":"(/${PLAIN}(?:\\u0026${PLAIN})*)","verb":"(\w+)"`,
    String.raw`,"user":\{"username":"(${PLAIN})"${member('uid', PLAIN)}(?:,"groups":${STRINGS})?`,
    String.raw`(?:,"extra":\{"${PLAIN}":${STRINGS}(?:,"${PLAIN}":${STRINGS})*\})?\}`,
    String.raw`,"sourceIPs":\["(?:${PLAIN}",")*?(${PLAIN})"\]${member('userAgent')}`,
    String.raw`,"objectRef":\{"resource":"([^"\\]+)"${member('namespace')}${member('name')}${member('uid', PLAIN)}`,
    String.raw`${member('apiGroup')}${member('apiVersion')}${member('resourceVersion', PLAIN)}${member('subresource')}\}`,
    String.raw`(?:,"responseStatus":\{"metadata":\{\},"code":([1-9]\d\d)\})?`,
    `,"requestReceivedTimestamp":${TIME},"stageTimestamp":${TIME}`,
    String.raw`(?:,"annotations":(?:\{"authorization\.k8s\.io/decision":"(a)llow"`,
    String.raw`,"authorization\.k8s\.io/reason":"${PLAIN}(?:\\"${PLAIN})*"\}|(\{.*\})))?\}$`,
  ].join(''),
  'y',
);

/** The event that fills `text` from `from` on, if it is a usual one. */
export function readUsualEvent(text: string, from: number): LoggedRequest | undefined {
  USUAL_EVENT.lastIndex = from;
  const match = text.length - from > MAX_CHARS ? null : USUAL_EVENT.exec(text);
  if (!match) return undefined;
  const annotations = match[23] === undefined ? undefined : parseJson(match[23]);
  const arrival = stampOf(match[16], match[17], match[18]);
  const reached = stampOf(match[19], match[20], match[21]);
  if (Number.isNaN(arrival + reached) || (match[23] !== undefined && !isObject(annotations))) return undefined;

  const verb = match[5];
  const subresource = match[14] ?? '';
  const uri = match[4].includes('\\') ? match[4].replaceAll('\\u0026', '&') : match[4];
  const request = newRequest('audit', {
    verb,
    group: match[12] ?? '',
    version: match[13] ?? '',
    resource: match[9],
    subresource,
    namespace: match[10] ?? '',
    name: match[11] ?? '',
    traits: traitsOf(verb, subresource, uri),
  });
  request.auditId = match[1];
  request.stamp = reached;
  request.elapsedMs = elapsedMs(arrival, reached);
  request.user = match[6];
  request.address = match[7];
  request.userAgent = match[8] ?? '';
  const isAuthorized = isObject(annotations) ? DECISION in annotations : match[22] !== undefined;
  const stage = match[2] ? 'ResponseStarted' : match[3] ? 'RequestReceived' : 'ResponseComplete';
  setOutcome(request, stage, readInteger(match[15] ?? '', 0), '', isAuthorized);
  if (isObject(annotations)) annotate(request, annotations);
  return request;
}

function stampOf(date: string, time: string, microseconds: string): number {
  return midnightOf(date) + (readTimeOfDayMs(time, 0) + readInteger(microseconds, 0) / 1000);
}
