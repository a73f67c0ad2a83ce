import { isStream } from '../../../common/request-uri';
import { formatDuration } from '../../../common/words';
import { programOf } from '../../../model/request';
import { type Fields, type Trace, TraceRole } from '../../../model/trace';
import { NO_FIELDS } from '../fields';
import { isInformerTrace, isWatchSetUp } from './catalogue';

/** What a trace was about. Whatever its version does not print is empty. */
export interface Request {
  verb: string;
  resource: string;
  subresource: string;
  namespace: string;
  name: string;
  /** The program that the user agent names. */
  client: string;
  userAgent: string;
  address: string;
  auditId: string;
}

/** The handlers, with the verb that each stands for where the trace has no `verb` field. */
const HANDLER_VERBS = new Map([
  ['Get', 'GET'],
  ['List', 'LIST'],
  ['Create', 'POST'],
  ['Update', 'PUT'],
  ['Patch', 'PATCH'],
  ['Delete', 'DELETE'],
]);
const URL_PARTS =
  /^\/(?:api\/[^/]+|apis\/[^/]+\/[^/]+)(?:\/namespaces\/([^/]+)(?=\/(?!status$|finalize$)[^/]))?\/([^/?]+)(?:\/([^/?]+))?(?:\/([^/?]+))?/;
/** `/[GROUP/]RESOURCE[/NAMESPACE][/NAME]`, where Services and Endpoints have a folder each under `/services`. */
const KEY_PARTS =
  /^(?:\/registry)?(?:\/[^/]+\.[^/]+)?\/(services\/specs|services\/endpoints|[^/]+)(?:\/([^/]+))?(?:\/(.+))?/;
const RESOURCES_BY_KEY = new Map([
  ['minions', 'nodes'],
  ['controllers', 'replicationcontrollers'],
  ['ingress', 'ingresses'],
  ['services/specs', 'services'],
  ['services/endpoints', 'endpoints'],
]);

const VALUE = '[^,]*';
/**
 * The fields of a request from 1.26 on, where only the Accept header holds a comma. One pattern takes those that matter
 * in a fifth of the time of splitting them all. test/formats/trace-fields.test.ts holds both to the same result.
 */
const USUAL_REQUEST = new RegExp(
  `^accept:[^:]*,audit-id:(${VALUE}),client:(${VALUE})` +
    `(?:,api-group:${VALUE},api-version:${VALUE},name:${VALUE},subresource:${VALUE},namespace:${VALUE})?` +
    `,protocol:${VALUE},resource:${VALUE},scope:${VALUE},url:(${VALUE}),user-agent:(${VALUE}),verb:(${VALUE})$`,
);

/** The same for a call to storage. */
const USUAL_STORAGE = new RegExp(
  `^audit-id:(${VALUE}),key:(/${VALUE}),(?:type:${VALUE},resource:${VALUE}|` +
    `resourceVersion:${VALUE},resourceVersionMatch:${VALUE},limit:${VALUE},continue:${VALUE})$`,
);

export function describeRequest({ name, fields: all }: Trace): Request {
  const usual = USUAL_REQUEST.exec(all.text);
  const storage = usual ? null : USUAL_STORAGE.exec(all.text);
  const fields = storage ? NO_FIELDS : all;
  const userAgent = usual?.[4] ?? fields.get('user-agent') ?? '';
  const request: Request = {
    verb: usual?.[5] ?? fields.get('verb') ?? HANDLER_VERBS.get(name ?? '') ?? '',
    resource: '',
    subresource: '',
    namespace: '',
    name: '',
    client: programOf(userAgent),
    userAgent,
    address: usual?.[2] ?? fields.get('client') ?? '',
    auditId: usual?.[1] ?? storage?.[1] ?? fields.get('audit-id') ?? '',
  };
  const url = URL_PARTS.exec(usual?.[3] ?? fields.get('url') ?? '');
  if (url) {
    request.namespace = url[1] ?? '';
    request.resource = url[2];
    request.name = url[3] ?? '';
    request.subresource = url[4] ?? '';
  } else readStorageFields(request, storage?.[2] ?? all.get('key') ?? '', all, name?.includes('List') === true);
  return request;
}

/** What a key in etcd stands for. The key of a list ends in its namespace, or in the object at which a page begins. */
export function targetOfKey(key: string, isList: boolean): Pick<Request, 'resource' | 'namespace' | 'name'> {
  const parts = KEY_PARTS.exec(key);
  const [folder, first, second] = [parts?.[1] ?? '', parts?.[2] ?? '', parts?.[3] ?? ''];
  return {
    resource: RESOURCES_BY_KEY.get(folder) ?? folder,
    namespace: second || isList ? first : '',
    name: second || (isList ? '' : first),
  };
}

function readStorageFields(request: Request, key: string, fields: Fields, isList: boolean): void {
  ({ resource: request.resource, namespace: request.namespace, name: request.name } = targetOfKey(key, isList));
  if (request.resource !== '') return;
  // A webhook call gives `apps/v1, Resource=deployments`, and an old store trace only the Go type.
  const resource = fields.get('resource') ?? '';
  request.resource =
    resource.slice(resource.lastIndexOf('=') + 1) || (/\w+$/.exec(fields.get('type') ?? '')?.[0] ?? '');
}

/** Its total is how long it stayed open, and not a latency. */
export function isLongRunning({ verb, subresource }: Request): boolean {
  return verb === 'CONNECT' || verb === 'WATCH' || isStream(subresource);
}

export function roleOf({ name, fields }: Trace, request: Request): TraceRole {
  if (name === null) return TraceRole.Fragment;
  if (isLongRunning(request) || isWatchSetUp(name)) return TraceRole.Background;
  if (HANDLER_VERBS.has(name) || request.userAgent !== '') return TraceRole.Request;
  if (request.auditId === '' && fields.text.startsWith('audit-id:')) return TraceRole.Internal;
  if (isInformerTrace(name)) return TraceRole.Background;
  const isPart = / etcd3$|^cacher|^SerializeObject$|^Call (?:mutating|validating) webhook$/.test(name);
  return isPart ? TraceRole.Part : TraceRole.Internal;
}

/** `leases kube-system/kube-scheduler`, or as much of it as is known. */
export function objectOf(trace: Trace, request: Request): string {
  const { resource, subresource, namespace } = request;
  const webhook = trace.fields.get('webhook') ?? trace.fields.get('custom-resource-definition');
  if (webhook) return webhook;
  if (resource === '') return trace.fields.get('url') ?? trace.fields.get('name') ?? '';
  const name = nameOf(trace, request);
  const kind = subresource === '' ? resource : `${resource}/${subresource}`;
  if (name === '') return namespace === '' ? kind : `${kind} in ${namespace}`;
  return `${kind} ${namespace === '' ? name : `${namespace}/${name}`}`;
}

/** A Create's URL has no name, but the key that it wrote does. */
export function nameOf(trace: Trace, request: Request): string {
  const key =
    request.name === '' ? trace.items.find((item) => item.name === 'Create etcd3')?.fields.get('key') : undefined;
  return key ? key.slice(key.lastIndexOf('/') + 1) : request.name;
}

/** `Update leases kube-system/kube-scheduler`. */
export function titleOf(trace: Trace, request: Request = describeRequest(trace)): string {
  return trace.name === null
    ? `Trace[${trace.id}] (header missing)`
    : `${trace.name} ${objectOf(trace, request)}`.trim();
}

/** `Update leases kube-system/kube-scheduler · 1.09 s`. */
export function labelOf(trace: Trace): string {
  return trace.totalMs === null ? titleOf(trace) : `${titleOf(trace)} · ${formatDuration(trace.totalMs)}`;
}

/** `kubelet (10.0.0.4)`, or empty. */
export function senderOf({ client, address }: Request): string {
  return client !== '' && address !== '' ? `${client} (${address})` : client || address;
}
