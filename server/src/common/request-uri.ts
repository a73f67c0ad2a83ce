// Reads a request's URI as the apiserver does, in kubernetes/apiserver's pkg/endpoints/request/requestinfo.go.
import { type RequestTarget, Trait } from '../model/request';

const RESOURCE_PATH =
  /^\/(?:api|apis\/([^/?]+))\/([^/?]+)(\/watch(?=\/))?(?:\/namespaces\/([^/?]+)(?=\/(?!(?:status|finalize)(?:$|\?))[^/?]))?\/([^/?]+)(?:\/([^/?]+))?(?:\/([^/?]+))?/;
const FIRST_SEGMENT = /^\/[^/?]*/;
const WATCH = /[?&]watch=(?!(?:false|0)(?:&|$))/i;
/** A selector for one name makes a list or a watch one of that object. */
const SELECTED_NAME = /[?&]fieldSelector=metadata\.name(?:%3D|=){1,2}([\w.-]+)(?:&|$)/;
const STREAMS = new Set(['log', 'exec', 'attach', 'portforward', 'proxy']);
const API_VERBS = new Map([
  ['GET', 'get'],
  ['HEAD', 'get'],
  ['LIST', 'list'],
  ['WATCH', 'watch'],
  ['WATCHLIST', 'watch'],
  ['POST', 'create'],
  ['PUT', 'update'],
  ['PATCH', 'patch'],
  ['APPLY', 'patch'],
  ['DELETE', 'delete'],
]);

/** `method` is an HTTP method, one of the verbs that HTTP lines print in its place, or already an API verb. */
export function targetOfUri(method: string, uri: string): RequestTarget {
  const path = RESOURCE_PATH.exec(uri);
  if (!path) return targetOfPath(method.toLowerCase(), uri);
  const [, group = '', version, watch, namespace, resource, name = '', subresource = ''] = path;
  let verb = apiVerbOf(method);
  if (watch) verb = 'watch';
  else if (name === '' && verb === 'get') verb = WATCH.test(uri) ? 'watch' : 'list';
  else if (name === '' && verb === 'delete') verb = 'deletecollection';
  const traits = traitsOf(verb, subresource, uri);
  return {
    verb,
    group,
    version,
    resource,
    subresource,
    // The apiserver takes a Namespace to lie in itself.
    namespace: namespace ?? (resource === 'namespaces' ? name : ''),
    name: name === '' && traits & Trait.Selected ? (SELECTED_NAME.exec(uri)?.[1] ?? '') : name,
    traits,
  };
}

export function apiVerbOf(method: string): string {
  return API_VERBS.get(method) ?? method.toLowerCase();
}

function targetOfPath(verb: string, uri: string): RequestTarget {
  return {
    verb,
    group: '',
    version: '',
    resource: FIRST_SEGMENT.exec(uri)?.[0] ?? '',
    subresource: '',
    namespace: '',
    name: '',
    traits: uri.startsWith('/debug/pprof/') || verb === 'watch' ? Trait.LongRunning : 0,
  };
}

export function isStream(subresource: string): boolean {
  return subresource !== '' && STREAMS.has(subresource);
}

/** Those that follow from what was asked of a resource. */
export function traitsOf(verb: string, subresource: string, uri: string): number {
  let traits = verb === 'watch' || verb === 'connect' || isStream(subresource) ? Trait.LongRunning : 0;
  let isExact = false;
  for (let at = uri.indexOf('?') + 1; at > 0; at = uri.indexOf('&', at) + 1) {
    const equals = uri.indexOf('=', at);
    if (equals < 0) break;
    const first = uri[equals + 1];
    if (first === undefined || first === '&') continue;
    const key = uri.slice(at, equals);
    if (key === 'resourceVersion') traits |= verb === 'get' || verb === 'list' ? Trait.FromCache : 0;
    else if (key === 'limit') traits |= first === '0' ? 0 : Trait.Limited;
    else if (key === 'continue') traits |= Trait.Continued;
    else if (key === 'labelSelector' || key === 'fieldSelector') traits |= Trait.Selected;
    else if (key === 'sendInitialEvents')
      traits |= verb === 'watch' && (first === 't' || first === '1') ? Trait.WatchList | Trait.FromCache : 0;
    else if (key === 'dryRun') traits |= Trait.DryRun;
    else if (key === 'resourceVersionMatch') isExact = first === 'E';
    at = equals;
  }
  return isExact || traits & Trait.Continued ? traits & ~Trait.FromCache : traits;
}
