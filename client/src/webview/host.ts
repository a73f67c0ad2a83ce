// The page's line to the extension.
import type { Answer, Query, Topic } from '../../../server/src/protocol/overview';
import type { FromPanel, SavedPanel, ToPanel } from '../shared/panel-messages';

declare function acquireVsCodeApi(): { postMessage(message: FromPanel): void; setState(saved: SavedPanel): void };

type Reply = Extract<ToPanel, { type: 'answer' }>;

const vscode = acquireVsCodeApi();
const waiting = new Map<string, { id: number; settle: (reply: Reply | undefined) => void }>();
let lastId = 0;

export function send(message: FromPanel): void {
  vscode.postMessage(message);
}

/** Undefined if a later question on the same channel has taken its place, and null if the log has no answer. */
export async function ask<T extends Topic>(
  query: Query<T> & { topic: T },
  channel: string = query.topic,
): Promise<Answer<T> | null | undefined> {
  const id = ++lastId;
  waiting.get(channel)?.settle(undefined);
  const reply = await new Promise<Reply | undefined>((settle) => {
    waiting.set(channel, { id, settle });
    send({ type: 'ask', id, channel, query: query as Query });
  });
  if (reply?.error !== undefined) throw new Error(reply.error);
  return reply?.answer;
}

export function listen(onMessage: (message: Exclude<ToPanel, { type: 'answer' | 'save' }>) => void): void {
  window.addEventListener('message', ({ data }: MessageEvent<ToPanel>) => {
    if (data.type === 'save') return vscode.setState(data.saved);
    if (data.type !== 'answer') return onMessage(data);
    for (const question of waiting.values()) if (question.id === data.id) question.settle(data);
  });
}
