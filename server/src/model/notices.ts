/** By code: what docs/diagnostics.md says of a notice, as Markdown. `npm run reference` writes that page. */
export const NOTICES = {
  'traces-disabled':
    'From 1.31 the apiserver logs no traces by default. This log has none and shows no sign of `-v=2`, so traces are off, or nothing took 500 ms. Start kube-apiserver with `--vmodule=trace=2`, or add an audit log, which shows slow requests too.',
  'traces-unknown':
    'The log has no trace and does not give its version, so traces may be off, as for `traces-disabled`.',
  'no-latency':
    "The audit events do not say how long their requests took, so slowness cannot be ruled out. GKE's audit log and the legacy text format have one time for each event: add the apiserver's own log, or set `--audit-log-format=json`. Or the audit policy omits every stage but `RequestReceived`, and no request is counted.",
  'origin-uncertain':
    'The file is klog, but holds no line that only an apiserver prints. It is read, and its health is unknown.',
  'text-not-understood':
    "Some lines belong to no record, such as another program's output or a format that is not supported. Health is unknown at best if there is one with a time or a word for trouble for every four records, or if other text outnumbers the records and is over 50 lines.",
  'records-damaged': 'Some lines begin like a record, but could not be read. The verdict names the first.',
  'blocks-cut-off':
    'Some trace blocks lack their header, their END or part of a line, as after `tail`, `grep` or rotation. What is left is used, but steps or totals may be missing.',
  'events-damaged':
    "Some audit events are cut off or no valid JSON, as after a crash, a full disk or a log store's limit on a line. Only those are lost, but health is unknown at best.",
  'events-repeated':
    'Exports that overlap were joined into one file, and the repeats lie too far apart to be counted once. Give the exports as separate files.',
  'record-too-long':
    'A record or an audit event was longer than 2,097,152 characters or 10,000 lines, and was skipped. Health is unknown at best.',
  'nesting-too-deep': 'A trace block nested more than 64 deep, and was skipped. Health is unknown at best.',
  'input-truncated':
    'The gzip data breaks off, as after an interrupted download. The report is of what came before, and health is unknown at best. Fetch the file again.',
  'names-thinned':
    'The logs name more different clients, namespaces, webhooks or kinds of request than are kept. Counts stay exact, but the later names are shown together as `(other)`.',
  'clock-inferred':
    "This file does not state its time zone. It shares audit IDs with a file that does, or has that file's period but for whole quarters of an hour, and was shifted by those.",
  'clock-unknown':
    'This file does not state its time zone, and nothing ties it to those that do. Its times are taken for UTC, so its incidents may not line up with theirs. `kubectl logs --timestamps` gives a log that states its zone.',
  'period-chosen':
    'The report was given `--since` or `--until`, so its health is of that period alone. An incident that reaches beyond it is shown whole, and so is its cause.',
  'files-read': 'Which logs of which nodes were read.',
  'files-passed-over':
    "What was left out: copies, other programs' logs, files that are empty or hold no such log, and links that lead out of the folder. To read such a file, name it.",
  'files-unreadable':
    "A log that matters was lost: it is damaged, cut off, encrypted or not permitted, or it is a node's newest apiserver log and is empty, a dead link or only an error from kubectl. What precedes the damage is read, and health is unknown at best.",
  'logs-missing': "The apiserver's, the audit or etcd's log is absent, or one node lacks it.",
  'several-runs':
    "The same logs lie under several folders, or the apiservers' periods or versions do not fit one cluster. They were still read as one case. Name the folders one by one to compare them.",
  'several-clusters':
    'The logs are of etcd clusters on different hosts that never call each other. They were read as one control plane, so open each by itself.',
  'problems-omitted':
    'VS Code draws 500 diagnostics a file. The most serious are kept, and the overview and the report count everything.',
};

export type NoticeCode = keyof typeof NOTICES;
