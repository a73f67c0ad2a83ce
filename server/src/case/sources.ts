import type { Coverage } from '../index/files';
import type { LogFormat } from '../model/record';
import type { Case } from './case';

/** What one file holds of one format. */
export interface Source extends Coverage {
  path: string;
  format: LogFormat;
  node: string | null;
}

/** In the order of the case's files. Other components' lines in etcd's log do not make it an apiserver's. */
export function sourcesOf({ index, components }: Case): Source[] {
  return index.files.flatMap(({ path, log, formats }) => {
    const hasApiserver = components.own.some((writer) => writer.log === log && writer.format === 'apiserver');
    return (Object.entries(formats) as [LogFormat, Coverage][])
      .filter(([format]) => format !== 'apiserver' || hasApiserver)
      .map(([format, coverage]) => ({ path, format, node: components.nodeOfLog[log], ...coverage }));
  });
}
