import { expect, test } from 'vitest';
import { commandInFolder } from '../support/cli';

const { file, run } = commandInFolder();
const traceOf = (name, id) =>
  `I0305 10:00:0${id}.900000       1 trace.go:236] Trace[${id}]: "Get" url:/api/v1/namespaces/${name},user-agent:kubectl/v1.30.3,` +
  `verb:GET (05-Mar-2026 10:00:0${id}.000) (total time: 900ms):\nTrace[${id}]: [900ms] [900ms] END\n`;

test.each(['traces', 'requests', 'top'])('%s takes a Namespace to lie in itself', (command) => {
  const input = file('kube-apiserver.log', ['shop', 'other'].map(traceOf).join(''));
  const { stdout } = run([command, input, '-n', 'shop', '--resource', 'namespaces', '--format', 'jsonl']);
  expect(stdout.match(/^\{/gm)).toHaveLength(1);
});
