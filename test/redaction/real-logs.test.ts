// Whole recordings, read as the command reads them. The names to look for are collected here, from the logs' own fields.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Redactor } from '../../server/src/export/redaction/redactor';
import { redactBundle } from '../../server/src/query/redacted';
import { findLogs } from '../../server/src/sources/bundle/bundle';
import { readInput } from '../../server/src/sources/input';
import { openCase } from '../../server/src/sources/open-case';
import { reportOf, ROOT, SHARED_LOGS } from '../support/analyse';
import { essenceOf, lineCountOf } from './redact';

const inputsIn = (folder) =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => !name.startsWith('expected'))
    .map((name) => join(folder, name));
const OWN = ['shapes', 'etcd', 'recorded/1.17.5-default', 'recorded/1.22.4-json'].flatMap((set) =>
  set.includes('/') ? join(ROOT, 'test', 'logs', set) : inputsIn(join(ROOT, 'test', 'logs', set)),
);
/** The larger sets take minutes in all, so they run only when asked for: REDACT_SETS=cases,failures,recorded */
const SHARED = (process.env.REDACT_SETS ?? 'samples,reports')
  .split(',')
  .flatMap((set) => inputsIn(join(SHARED_LOGS, set)));

const NAMED = [
  /\/namespaces\/([\w-]+)/g,
  /\/namespaces\/[\w-]+\/\w+\/([\w.-]*\w)/g,
  /(?:failing (?:open|closed) |webhook:|configuration:|system:node:|\/nodes\/)([\w.-]*\w)/g,
  /system:serviceaccount:(?!kube-system)([\w-]+):([\w-]+)/g,
  /"(?:username|namespace)":"([\w.@-]+)"/g,
  /"objectRef":\{"resource":"(?:pods|secrets|configmaps|leases|nodes)"[^}]*"name":"([\w.-]+)"/g,
  /https:\/\/([\w-]+)\.([\w-]+)\.svc/g,
  /(?<![\d.v])(\d+\.\d+\.\d+\.\d+)(?![\d.])/g,
  /\b((?:cp|worker|node)-\d+)\b/g,
];
const KUBERNETES_OWN =
  /^(?:kube-(?!vip|prom|apiserver-(?!legacy))|default$|system$|kubernetes$|extension-apiserver|cluster-info$|127\.|0\.0\.0\.0)|k8s\.io$|kubernetes\.io$/;
/** Names in these logs that are also words of Kubernetes' or etcd's messages, and so remain. */
const PUBLIC_WORD =
  /^(?:admin|settings|informer|webhook|monitoring|db|registry|bulk|instance|image-policy|certs|edge)$/;

const namesIn = (text) =>
  new Set(
    NAMED.flatMap((pattern) => [...text.matchAll(pattern)].flatMap((match) => match.slice(1))).filter(
      (name) => !KUBERNETES_OWN.test(name) && !PUBLIC_WORD.test(name),
    ),
  );

const durationsIn = (text) => text.match(/(?<![\w.-])\d[\d.]*[nµm]?s\b/g)?.length;

async function textOf({ logs }) {
  let text = '';
  for (const { diskPath } of logs) for await (const chunk of readInput(diskPath)) text += chunk;
  return text;
}

describe.each([...OWN, ...SHARED])('%s', (input) => {
  it('loses its names, and keeps its diagnosis and its line numbers', async () => {
    const bundle = await findLogs([input]);
    const copy = await redactBundle(bundle, new Redactor());
    try {
      const [text, redacted] = [await textOf(bundle), await textOf(copy)];
      const left = new Set([...namesIn(redacted), ...(redacted.match(/\w(?:[\w.@-]*\w)?/g) ?? [])]);
      expect([...namesIn(text)].filter((name) => left.has(name))).toEqual([]);
      expect(durationsIn(redacted)).toBe(durationsIn(text));
      expect(lineCountOf(redacted)).toBe(lineCountOf(text));
      const essence = (each) =>
        openCase([], { prepare: async () => ({ ...each, close() {} }) }).then(
          ({ diagnosis }) => essenceOf(reportOf(diagnosis)),
          (refusal) => refusal.message.slice(0, 30),
        );
      expect(await essence(copy)).toEqual(await essence(bundle));
    } finally {
      copy.close();
    }
  }, 120_000);
});
