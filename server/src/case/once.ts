import type { Work } from '../common/work';
import type { Case } from './case';

/** For a search whose result several callers need. */
export function oncePerCase<Result>(search: (theCase: Case) => Work<Result>): (theCase: Case) => Work<Result> {
  const results = new WeakMap<Case, Result>();
  return function* (theCase) {
    const result = results.get(theCase) ?? (yield* search(theCase));
    results.set(theCase, result);
    return result;
  };
}
