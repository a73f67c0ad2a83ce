import { describe, expect, it } from 'vitest';
import { finish } from '../../server/src/common/work';
import { hover } from '../../server/src/features/hover';
import { outline } from '../../server/src/features/outline';
import { buildView } from '../../server/src/features/views';
import { cursorIn, open } from '../support/analyse';

const zap = (level, second, caller, msg, fields) =>
  JSON.stringify({ level, ts: `2026-03-05T10:00:${second}.000Z`, caller, msg, ...fields });
const LOST = 'raft.node: 75fb7df1dacfc315 lost leader b71f75320dc06a6c at term 3';
const LOGS = {
  zap: [
    zap('warn', 10, 'wal/wal.go:805', 'slow fdatasync', { took: '1.2s', 'expected-duration': '1s' }),
    zap('info', 20, 'etcdserver/zap_raft.go:77', LOST, { logger: 'raft' }),
    zap('info', 30, 'etcdserver/server.go:1', 'nothing that is known'),
  ],
  capnslog: [
    '2026-03-05 10:00:10.000000 W | wal: sync duration of 1.2s, expected less than 1s',
    `2026-03-05 10:00:20.000000 I | raft: ${LOST}`,
    '2026-03-05 10:00:30.000000 I | etcdserver: nothing that is known',
  ],
};

describe.each(Object.keys(LOGS))("etcd's log in %s", (name) => {
  const text = `${LOGS[name].join('\n')}\n`;
  const hoverOn = async (words) => {
    const { log, cursor } = await open(cursorIn(text, words));
    return hover(log, cursor, 'plaintext')?.contents.value;
  };

  it('says what a line means and what it does not prove, anywhere on the line', async () => {
    expect(await hoverOn('10:00:10')).toMatch(
      /slow fdatasync · 1\.20 s[^]*The disk took[^]*also come from a frozen process/,
    );
    expect(await hoverOn('lost leader')).toContain('The line does not say why');
    expect(await hoverOn('nothing that')).toBeUndefined();
  });

  it('has diagnostics and an outline', async () => {
    const { log, diagnostics } = await open(text);
    const etcds = diagnostics().filter(({ code }) => code.startsWith('etcd'));
    expect(etcds.map(({ code, range }) => [code, range.start.line])).toEqual([
      ['etcd-slow', 0],
      ['etcd-leader-lost', 1],
    ]);
    expect(finish(outline(log)).slice(-2)).toMatchObject([
      { name: 'slow fdatasync · 1.20 s', detail: '10:00:10.000', range: { start: { line: 0 } } },
      { name: expect.stringContaining('leader'), detail: '10:00:20.000', range: { start: { line: 1 } } },
    ]);
  });

  it("is still etcd's in the readable view", async () => {
    const source = await open(text);
    const view = await open(finish(buildView(source.log, { kind: 'readable' })).text);
    const words = ({ diagnostics }) =>
      diagnostics().flatMap(({ code, message }) => (code.startsWith('etcd') ? message : []));
    expect(words(view)).toEqual(words(source));
    expect(view.log.diagnosis.theCase.components.writersOf('apiserver')).toEqual([]);
  });
});
