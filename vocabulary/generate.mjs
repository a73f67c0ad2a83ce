// `npm run vocabulary`: writes upstream.txt from released programs, which it installs from conda-forge with micromamba.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sourcePathsOf, stringsOf } from './go-strings.mjs';
import { wordsOf } from './words.mjs';

/**
 * Until 1.30 Kubernetes held the clouds' SDKs, whose strings are a general dictionary. So of an older release only the names
 * of its source files, hooks and controllers are taken.
 */
const RELEASES = [
  { spec: 'kubernetes-server=1.34.3', programs: ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'] },
  { spec: 'kubernetes-server=1.31.4', programs: ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'] },
  { spec: 'kubernetes-server=1.25.3', programs: ['kube-apiserver', 'kube-controller-manager'], hasCloudSdks: true },
  { spec: 'kubernetes-server=1.17.5', programs: ['kube-apiserver', 'kube-controller-manager'], hasCloudSdks: true },
  { spec: 'etcd=3.4.16', programs: ['etcd'] },
  { spec: 'etcd=3.3.15', programs: ['etcd'] },
];

/** The API's documentation, CEL's examples, HTML's entities and tables of data are in the programs, but in no log. */
const NO_MESSAGE = /^[^]{400}|^(?=[^%]{90})[^%]*\.(?:\s|$)|(?:^|\s)\/\/ |^\w+;$|^\S{90}/;
const KUBERNETES_NAME =
  /^(?:system:[\w:-]+|(?:kube|start|apiserver|crd)-[a-z-]+|[a-z-]+-(?:controller|hook|informers))$/;
const KUBERNETES_SOURCE =
  /k8s\.io\/(?:apiserver|apimachinery|apiextensions|kube-aggregator|client-go)|\/pkg\/(?:master|controlplane|controller|registry)\/|\/grpc\//;
const FORMAT_VERB = /%[-+#\d.[\]]*[a-zA-Z]/g;
const FIELD_TAG = /(?<=json:")[\w-]+|(?<=protobuf:"[\w,]{1,30},name=)\w+/g;
/** These stand in an example or in a table, and in a log they would be somebody's name for something. */
const LIKELY_NAMES = [
  ...'acme alice apple bob corp customer demo finance hr legal payment prod production qa staging team web'.split(' '),
  ...'abc.com acme.io example.com'.split(' '),
];

const words = new Set();
for (const { spec, programs, hasCloudSdks } of RELEASES) {
  const prefix = join(tmpdir(), 'apiserver-log-vocabulary', spec.replace('=', '-'));
  if (!existsSync(join(prefix, 'bin')))
    execFileSync('micromamba', [
      'create',
      '-qy',
      '--no-deps',
      '--platform=linux-64',
      '-c',
      'conda-forge',
      '-p',
      prefix,
      spec,
    ]);
  for (const name of programs) {
    const program = readFileSync(join(prefix, 'bin', name));
    const texts = hasCloudSdks ? namesOf(program) : messagesOf(program);
    for (const word of texts.flatMap(wordsOf)) words.add(word);
  }
}
for (const word of LIKELY_NAMES) words.delete(word);
writeFileSync(join(import.meta.dirname, 'upstream.txt'), `${[...words].sort().join('\n')}\n`);
console.log(`Wrote ${words.size} words.`);

/** @param {Buffer} program */
function messagesOf(program) {
  return [
    ...stringsOf(program).flatMap((text) => (NO_MESSAGE.test(text) ? [] : text.replace(FORMAT_VERB, ' '))),
    ...sourcePathsOf(program).map(withoutBuildFolder),
    ...(program.toString('latin1').match(FIELD_TAG) ?? []),
  ];
}

/** @param {Buffer} program */
function namesOf(program) {
  const paths = sourcePathsOf(program).map(withoutBuildFolder);
  return [
    ...stringsOf(program).filter((text) => KUBERNETES_NAME.test(text)),
    ...paths.filter((path) => KUBERNETES_SOURCE.test(path)),
  ];
}

/** @param {string} path */
function withoutBuildFolder(path) {
  return path.replace(/^\/.*\/(?:vendor|mod|src|work)(?=\/)/, '');
}
