import type { Case } from '../case/case';
import { groupBy } from '../common/rows';
import { finish } from '../common/work';

/** The rows of `messages` in which a webhook said no. Such a webhook may never have failed. */
export function denialsByWebhook(theCase: Case): Map<string, readonly number[]> {
  return finish(groupBy(theCase.messagesOf('webhook-denial'), (row) => theCase.subjectOf(row)));
}
