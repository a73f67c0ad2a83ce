import { filterRows, selectByTime } from '../common/rows';
import type { Work } from '../common/work';
import { COMPONENT_NAMES, COMPONENTS, RULES } from '../components/components';
import type { LogIndex } from '../index/log-index';
import type { Components } from './components';

/** By component, then by rule. */
const HAS_RULE = new Map(
  COMPONENT_NAMES.map((name) => [name, RULES.map((rule) => COMPONENTS[name].rules.includes(rule))]),
);

/** The rows of `messages` that count, oldest first: those of the components, each once. */
export function* selectMessages(
  { messages, writers }: LogIndex,
  { componentOf, processOf }: Components,
): Work<Uint32Array> {
  const { writer, rule, subject, detail, timeMs, offset, length } = messages;
  // A writer's first records can have been read by another component's rules, before anything named it.
  const hasRule = componentOf.map((name) => name && HAS_RULE.get(name));
  const rows = yield* selectByTime(length, timeMs, (row) => hasRule[writer[row]]?.[rule[row]] === true);
  if (writers.list.every(({ firstResetOffset }) => firstResetOffset === Infinity)) return rows;

  // Where a run was pasted twice, the clock goes back, and the same words follow at the same microsecond.
  const firstRows = new Map<string, number>();
  let currentMs = NaN;
  let at = -1;
  return yield* filterRows(rows, (row) => {
    at++;
    if (timeMs[row] !== currentMs && timeMs[row] !== timeMs[rows[at + 1]]) return true;
    if (timeMs[row] !== currentMs) firstRows.clear();
    currentMs = timeMs[row];
    const key = `${processOf[writer[row]]} ${rule[row]} ${subject[row]} ${detail[row]}`;
    const first = firstRows.get(key) ?? row;
    firstRows.set(key, first);
    const { firstResetOffset } = writers.list[writer[row]];
    return !(offset[first] < firstResetOffset && firstResetOffset <= offset[row]);
  });
}
