import type { Table } from '../common/table';
import type { Request } from '../formats/klog/traces/request';
import type { Names } from './names';

/** What is kept of a trace's name and fields, as numbers for names. */
export const ASPECTS = {
  name: Uint16Array,
  verb: Uint16Array,
  resource: Uint16Array,
  namespace: Uint16Array,
  client: Uint32Array,
};
export type Aspect = keyof typeof ASPECTS;

export interface AspectNames {
  words: Names;
  clients: Names;
}

export function namesOfAspect({ words, clients }: AspectNames, aspect: Aspect): Names {
  return aspect === 'client' ? clients : words;
}

export function writeAspects(
  { words, clients }: AspectNames,
  traces: Table<typeof ASPECTS>,
  row: number,
  traceName: string | null,
  request: Request,
): void {
  traces.name[row] = words.idOf(traceName ?? '');
  traces.verb[row] = words.idOf(request.verb);
  traces.resource[row] = words.idOf(request.resource);
  traces.namespace[row] = words.idOf(request.namespace);
  traces.client[row] = clients.idOf(request.client);
}
