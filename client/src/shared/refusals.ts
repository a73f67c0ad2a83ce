import type { Refusal } from '../../../server/src/protocol/refusal';

interface Explanation {
  title: string;
  advice: string;
}

const EXPLANATIONS: Record<Refusal['kind'], Explanation> = {
  empty: {
    title: 'The file is empty',
    advice: 'This fills in if the file grows. After a restart, `kubectl logs --previous` has the earlier run.',
  },
  binary: {
    title: 'Not a text file',
    advice: 'Unpack it or export it as text, and open that. Gzip is read as it is.',
  },
  'other-component': {
    title: 'Another program’s log',
    advice: 'It says nothing of the apiserver’s health. Open the log of the kube-apiserver container.',
  },
  unknown: {
    title: 'Not an apiserver log',
    advice: 'If it is an export, export it again with each message whole, as the apiserver wrote it.',
  },
};

/** What a file that gives no result is, and what to do about it. */
export function explainRefusal({ kind, reason }: Refusal): Explanation {
  const { title, advice } = EXPLANATIONS[kind];
  // Only then can the reason say more than the title, such as which limit a record passed.
  return { title, advice: kind === 'unknown' ? `The reason: ${reason.replace(/\.$/, '')}. ${advice}` : advice };
}
