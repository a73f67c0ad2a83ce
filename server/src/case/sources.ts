import type { LogFormat } from '../components/components';
import { formatOf } from '../components/recognize';
import type { Coverage } from '../index/files';
import type { Case } from './case';

/** What one file holds of one format. */
export interface Source extends Coverage {
  path: string;
  format: LogFormat;
  node: string | null;
}

/** In the order of the case's files. Other components' lines in etcd's log do not make it an apiserver's. */
export function sourcesOf({ index, components }: Case): Source[] {
  const read = new Set(components.writersOf().map((writer) => `${writer.log} ${formatOf(writer)}`));
  return index.files.flatMap(({ path, log, formats }) => {
    return (Object.entries(formats) as [LogFormat, Coverage][])
      .filter(([format]) => read.has(`${log} ${format}`))
      .map(([format, coverage]) => ({ path, format, node: components.nodeOfLog[log], ...coverage }));
  });
}
