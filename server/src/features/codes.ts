/** The codes that only the editor has, and what docs/diagnostics.md says of each. `npm run reference` writes that page. */
export const EDITOR_CODES = {
  'slow-txn': `One transaction sent to etcd was slow or failed: information from 100 ms, a warning from 500 ms, an error from 5 s or on failure. The thresholds are the \`apiserverLog.slowTxn\` settings. It covers every spelling of the step, also \`Transaction committed\` before 1.25.

The time is measured in the apiserver, so it includes the network, raft, the disk and any pause of the apiserver itself. It shows that storage answered late, and not why. A write that failed on a timeout may still have been applied.

- Read etcd's log for the same second: \`slow fdatasync\`, \`apply request took too long\`, elections.
- Several fast Txn steps in one trace are conflicts between writers, and say nothing about etcd.`,

  'webhook-failure': `Calls to an admission webhook failed. One diagnostic stands for the calls of one webhook, cause and episode, and Go to References on the name lists them all. A call that fails open is logged twice, as a W line and an E line, and counts once. Denials do not count.

| Outcome | Severity | The request |
|---|---|---|
| Failing closed | Error, though logged as \`W\` | Was rejected with HTTP 500 |
| Failing open | Warning | Went ahead without that webhook's change or check |
| The caller hung up | Information | Was abandoned; the webhook may be fine |

- Follow the check of [its cause](#why-a-call-failed).`,

  'request-failed': `An audit event of a request for a resource that ended with a 5xx status, or of a refusal that is evidence of an incident. Other refusals, 404s, conflicts and failed probes are routine, and are not marked.

- Hover over it for the message and the incident, then go to the same moment in the apiserver's log.`,

  'slow-request': `An audit event of a request that took 1 s or more, or 500 ms as evidence of an incident. Watches and streams never count.

- Hover over it for where the time went. A large list can take this long in a healthy cluster.`,
};

export type EditorCode = keyof typeof EDITOR_CODES;
