// Judges a report against a known failure (FOLDER/*/truth.json) or a described log (FOLDER/expected.json).
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const [DOWN, DEGRADED, EITHER] = [['down'], ['degraded'], ['degraded', 'down']];

/** By scenario: the right health, the kind and cause of its root incident, and what the headline must mention. Any other is healthy. */
const FAILURES = {
  'etcd-port-closed': [DOWN, 'storage-outage', 'refused', /etcd/],
  'crash-loop': [DOWN, 'storage-outage', 'refused', /etcd/],
  'etcd-cert-expired': [DOWN, 'storage-outage', 'certificate-date', /expired/],
  'etcd-cert-other-ca': [DOWN, 'storage-outage', 'certificate-trust', /certificate/],
  'etcd-cert-wrong-name': [DOWN, 'storage-outage', 'certificate-name', /certificate/],
  'etcd-rejects-client-cert': [DOWN, 'storage-outage', 'certificate-rejected', /certificate/],
  'etcd-outage': [EITHER, 'storage-outage', 'refused', /etcd/],
  'etcd-out-of-space': [EITHER, 'storage-outage', 'no-space', /space|quota|full/],
  'sa-key-missing': [DOWN, 'startup-failure', 'config', /sa\.pub/],
  'tls-key-mismatch': [DOWN, 'startup-failure', 'config', /key/],
  'unknown-flag': [DOWN, 'startup-failure', 'config', /insecure-port/],
  'unknown-feature-gate': [DOWN, 'startup-failure', 'config', /TTLAfterFinished/],
  'bad-audit-policy': [DOWN, 'startup-failure', 'config', /audit/],
  'bad-encryption-config': [DOWN, 'startup-failure', 'config', /aescbc|encryption/],
  'port-in-use': [DOWN, 'startup-failure', 'port-in-use', /6443/],
  'sigterm-before-ready': [DOWN, 'startup-failure', 'stopped', /stop|shut|signal/],
  'kms-socket-missing': [EITHER, 'encryption-failure', 'kms-unreachable', /KMS/],
  'secrets-undecryptable': [EITHER, 'encryption-failure', 'cannot-decrypt', /decrypt/],
  'oidc-unreachable': [DEGRADED, 'authentication-failure', 'issuer-unreachable', /OIDC|issuer/],
  'client-cert-expired': [DEGRADED, 'authentication-failure', 'certificate-date', /expired/],
  'sa-token-expired': [DEGRADED, 'authentication-failure', 'token-expired', /expired/],
  'sa-token-bad-signature': [DEGRADED, 'authentication-failure', 'token-signature', /sign/],
  'kubelet-refused': [DEGRADED, 'kubelet-unreachable', 'refused', /kubelet/],
  'kubelet-cert-untrusted': [DEGRADED, 'kubelet-unreachable', 'certificate-trust', /kubelet/],
  'apiservice-403': [DEGRADED, 'apiservice-unavailable', 'http-status', /metrics\.k8s\.io.*403/],
  'apiservice-refused': [DEGRADED, 'apiservice-unavailable', 'refused', /metrics\.k8s\.io/],
};
const ENDINGS = { exit: 'error', signal: 'shutdown', running: null };

const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const seriousOf = (report) => report.incidents.filter(({ severity }) => severity !== 'info');

/** `[{name, path, judge}]`, where `judge(report)` lists what is wrong. Empty for a folder of neither sort. */
export function casesIn(folder) {
  if (existsSync(join(folder, 'expected.json'))) {
    return Object.entries(readJson(folder, 'expected.json')).map(([name, due]) => ({
      name,
      path: join(folder, due.input ?? name),
      judge: (report) => (due.input ? judgeStory(report, due) : judgeDescribed(report, due)),
    }));
  }
  return readdirSync(folder)
    .filter((name) => existsSync(join(folder, name, 'truth.json')))
    .map((name) => ({ name, truth: readJson(folder, name, 'truth.json') }))
    .filter(({ truth }) => truth.scenario)
    .map(({ name, truth }) => ({
      name,
      path: join(folder, name, 'apiserver.log'),
      judge: (report) => judgeFailure(report, truth),
    }));
}

function judgeFailure(report, { scenario, ended }) {
  const [healths, kind, cause, mention = /./] = FAILURES[scenario] ?? [['healthy']];
  const serious = seriousOf(report);
  const lastEnd = report.processes.at(-1)?.ended;
  return [
    kind && !serious.some((one) => one.kind === kind && one.cause === cause) && `no ${kind} with cause ${cause}`,
    ...serious.map((one) => one.kind !== kind && !one.causedBy && `${one.id} is not explained by the cause`),
    !mention.test(report.headline) && `the headline does not mention ${mention}`,
    lastEnd !== ENDINGS[ended] && `the last process ended by ${lastEnd}`,
    ...judgeOpening(report, healths),
  ].filter(Boolean);
}

function judgeDescribed(report, { health, verdictMatches, verdictAvoids, noIncidents, webhookCauses = {} }) {
  const verdict = report.verdict.join(' ');
  const causesOf = (name) =>
    Object.keys(report.webhooks.find((webhook) => webhook.name === name)?.causes ?? { none: 1 });
  return [
    ...verdictMatches.map(
      (words) => !new RegExp(words, 'i').test(`${report.headline} ${verdict}`) && `does not say /${words}/`,
    ),
    ...verdictAvoids.map((words) => new RegExp(words, 'i').test(verdict) && `says /${words}/`),
    ...seriousOf(report).map(({ kind }) => noIncidents.includes(kind) && `reports ${kind}`),
    ...Object.entries(webhookCauses).map(
      ([name, right]) =>
        causesOf(name).some((cause) => !right.includes(cause)) && `${name} failed for ${causesOf(name)}`,
    ),
    ...judgeOpening(report, health),
  ].filter(Boolean);
}

/** For a whole log or bundle: its health, its root cause, how it ended, and nothing false. */
function judgeStory(report, { health, state, maxEpisodes, headlineMatches, verdictMatches = [], verdictAvoids }) {
  const text = [report.headline, ...report.verdict].join(' ');
  const says = (words, where) => new RegExp(words, 'i').test(where);
  const harmful = report.episodes.filter((episode) => episode.health !== 'healthy');
  const isTrouble = report.health === 'degraded' || report.health === 'down';
  return [
    ...judgeOpening(report, health),
    ...verdictAvoids.map((words) => says(words, text) && `says /${words}/`),
    ...(isTrouble
      ? [
          ...headlineMatches.map((words) => !says(words, report.headline) && `the headline does not say /${words}/`),
          ...verdictMatches.map((words) => !says(words, text) && `does not say /${words}/`),
          state && harmful[0]?.state !== state && `the worst episode is not ${state}`,
          harmful.length > maxEpisodes && `one story is told as ${harmful.length} episodes`,
        ]
      : []),
  ].filter(Boolean);
}

function judgeOpening({ health, headline }, healths) {
  return [
    !healths.includes(health) && `health is ${health}`,
    headline.split(/\s+/).length > 30 && 'the headline is too long',
  ];
}
