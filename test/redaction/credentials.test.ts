import { describe, expect, it } from 'vitest';
import { withoutCredentials } from '../../server/src/common/credentials/mask';
import { escapeMarkdown, printable } from '../../server/src/common/words';
import { toJson } from '../../server/src/export/json';
import { commandInFolder } from '../support/cli';
import { CREDENTIAL, WITH_CREDENTIALS, WITHOUT_CREDENTIALS } from './credentials';

const leaksIn = (text) => text.match(CREDENTIAL) ?? [];

describe('masking', () => {
  it.each(WITH_CREDENTIALS)('takes them out of %s', (message) => {
    const masked = withoutCredentials(message);
    expect(leaksIn(masked)).toEqual([]);
    expect(withoutCredentials(masked)).toBe(masked);
    expect(leaksIn(escapeMarkdown(message) + toJson({ added: [message] }))).toEqual([]);
    for (let length = 20; length < message.length; length += 7) expect(leaksIn(printable(message, length))).toEqual([]);
  });

  it.each(WITH_CREDENTIALS)('leaves the strings around it whole: %s', (message) => {
    const once = JSON.stringify({ log: message, after: 1 }).replaceAll('&', '\\u0026');
    for (const wrapped of [once, JSON.stringify({ log: once, after: 1 })]) {
      const masked = withoutCredentials(wrapped);
      expect(leaksIn(masked)).toEqual([]);
      expect(JSON.parse(masked).after).toBe(1);
    }
  });

  it.each(WITHOUT_CREDENTIALS)('leaves %s', (message) => expect(withoutCredentials(message)).toBe(message));

  it('keeps what tells where a call went and why it failed', () => {
    expect(withoutCredentials('Post "https://u:p@a.example.com/b?token=c&timeout=10s": EOF')).toBe(
      'Post "https://REMOVED@a.example.com/b?token=REMOVED&timeout=10s": EOF',
    );
  });

  it('goes by the key of a field in JSON', () => {
    expect(toJson({ fields: { password: 'zq', name: 'web' } })).toBe('{"fields":{"password":"REMOVED","name":"web"}}');
  });
});

describe('no command hands a credential on', () => {
  const { run, file } = commandInFolder();
  const at = (second) =>
    `10:${String(Math.floor(second / 60)).padStart(2, '0')}:${String(second % 60).padStart(2, '0')}`;
  const klog = (level, second, message) => `${level}0305 ${at(second)}.000000       1 server.go:150] ${message}\n`;
  const START = klog('I', 0, 'Version: v1.30.3');
  /** Each is an error by itself, the reason of a failed call, an exit, a trace's error and an audit event's message. */
  const errors = WITH_CREDENTIALS.flatMap((message, index) => [
    klog('E', 10 * index, message),
    klog(
      'E',
      10 * index + 1,
      `Failed calling webhook, failing closed w${index}.io: failed calling webhook "w${index}.io": ${message}`,
    ),
    klog('E', 10 * index + 2, `"Unable to authenticate the request" err=${JSON.stringify(message)}`),
    klog(
      'I',
      10 * index + 8,
      `Trace[${index + 1}]: "Create" url:/api/v1/pods?key=zqtrace,user-agent:a/v1 token=zqagent,verb:POST (05-Mar-2026 ${at(10 * index + 2)}.000) (total time: 6000ms):`,
    ),
    `Trace[${index + 1}]: ---"Write to database call failed" len:9,err:${message.replaceAll('\n', '\\n')} 6000ms (${at(10 * index + 8)}.000)\nTrace[${index + 1}]: [6s] [6s] END\n`,
  ]);
  file('case/kube-apiserver.log', START + errors.join(''));
  file(
    'exits.log',
    WITH_CREDENTIALS.map(
      (message, index) => klog('I', 70 * index, 'Version: v1.30.3') + klog('F', 70 * index + 1, message),
    ).join(''),
  );
  const events = WITH_CREDENTIALS.map((message, index) => ({
    kind: 'Event',
    apiVersion: 'audit.k8s.io/v1',
    auditID: `481550b6-8b26-4589-acc6-${String(index).padStart(12, '0')}`,
    stage: 'ResponseComplete',
    requestURI: '/api/v1/namespaces/a/pods/b/proxy/c?command=zqexec&session=zqsession'.replace(
      index % 2 ? '/proxy/c' : '',
      '',
    ),
    verb: 'create',
    user: { username: 'ann' },
    responseStatus: { code: 500, message },
    requestObject: { any: 'zqbody' },
    requestReceivedTimestamp: `2026-03-05T${at(10 * index)}.000000Z`,
    stageTimestamp: `2026-03-05T${at(10 * index + 7)}.000000Z`,
  }));
  file('case/audit.log', events.map((event) => `${JSON.stringify(event)}\n`).join(''));

  const formatsOf = (command) =>
    /--format[^]*?\(choices:([^)]*?),\s+default/.exec(run([command, '--help']).stdout)[1].match(/\w+/g);
  const calls = [
    ...Object.entries({
      report: ['--all'],
      traces: [],
      requests: [],
      top: ['--by', 'client,user,resource'],
      export: [],
    }).flatMap(([command, options]) =>
      formatsOf(command).map((format) => [command, 'case', '--format', format, ...options]),
    ),
    ...formatsOf('report').map((format) => ['report', 'exits.log', '--all', '--format', format]),
    ...['text', 'json'].map((format) => ['report', '-', '--follow', '--format', format]),
  ];

  it.each(calls.map((call) => [call.join(' '), call]))('%s', (_, call) => {
    const { stdout, stderr, status } = run(call, call.includes('-') ? START + errors.join('') : undefined);
    expect([status, stdout.length > 100]).toEqual([0, true]);
    expect(leaksIn((stdout + stderr).replace(/<script>[^]*|'sha256-[^']*'/g, ''))).toEqual([]);
  });

  it('nor from the column of a body in a table', () => {
    const heading =
      'auditID,stage,verb,requestURI,requestObject.data.a,responseStatus.code,requestReceivedTimestamp,stageTimestamp';
    const rows = events.map(
      (event, index) =>
        `${event.auditID},ResponseComplete,update,/api/v1/secrets,${index % 2 ? 'zqcell' : '"zq,""zq"'},500,${event.requestReceivedTimestamp},${event.stageTimestamp}`,
    );
    const { stdout } = run(['report', file('table.csv', [heading, ...rows].join('\n')), '--format', 'json']);
    expect(stdout).toContain('ResponseComplete,update,/api/v1/secrets,***');
    expect(leaksIn(stdout)).toEqual([]);
  });

  it('nor in an error', () => {
    const { stderr, status } = run(['report', 'https://ann:zqpass@example.com/a.log?token=zq']);
    expect([status, leaksIn(stderr)]).toEqual([2, []]);
  });
});
