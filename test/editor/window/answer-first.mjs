// What a user sees who opens a log and touches nothing.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROJECT_ROOT } from '../../../client/launch/project.mjs';
import { startLine, update } from '../../overview/write-log.mjs';
import { findOverview } from '../harness/overview.mjs';
import { eventually, useSharedWindow } from '../harness/shared-window.mjs';
import { sideBarRows } from '../harness/side-bar.mjs';

const failure = (name) => fs.readFileSync(path.join(PROJECT_ROOT, 'test/logs/failures', name, 'apiserver.log'), 'utf8');

describe('the first screen', { timeout: 240_000 }, () => {
  let workbench, page;
  const write = useSharedWindow((opened) => ({ page } = workbench = opened));
  const lens = (text) => page.locator('.codelens-decoration:visible a', { hasText: text });
  const status = async () => (await page.locator('[id$="apiserverLog.status"]').allTextContents()).join().trim();
  const whenActive = (name) => page.locator('.tab.active', { hasText: name }).waitFor();

  test('has the headline above line 1, which leads to the evidence and to the overview', async () => {
    await workbench.openFile(write('outage/0.log', failure('1.34.3-etcd-outage')));
    await lens(/^Down: .*etcd.*refused/).click();
    await page.locator('.peekview-widget .view-line', { hasText: /grpc/ }).first().waitFor();
    await page.locator('.peekview-widget').getByLabel('Close').click();
    await lens(/^Overview$/).click();
    await findOverview(page);
  });

  test('has the episode in the side bar, with its state, cause and effects', async () => {
    await workbench.runCommand('API Server Log: Focus on Case View');
    await page.locator('.part.sidebar .message', { hasText: /^Down: .*etcd/ }).waitFor();
    for (const row of [/^State: still going on/, /^Cause: .*etcd/, /^Effect.*timed? ?out/, /^Next: .*etcd/])
      await sideBarRows(page, row).first().waitFor();
  });

  test('says of a pasted start that failed only that it is down', async () => {
    await workbench.runCommand('View: Close All Editors');
    await workbench.runCommand('File: New Untitled Text File');
    await whenActive('Untitled');
    await page.evaluate((text) => navigator.clipboard.writeText(text), failure('1.34.3-port-in-use'));
    await page.keyboard.press('ControlOrMeta+v');
    await lens(/^Down: .*already in use/).waitFor();
    await eventually(status).toBe('Down · 1 episode');
    await workbench.runCommand('View: Revert and Close Editor');
  });

  test('opens the readable view of every log that is one line, with a way back that holds', async () => {
    for (const name of ['flat-a', 'flat-b']) {
      const text = startLine(0) + update({ id: 1, startMs: 60_000, durationMs: 900 });
      await workbench.openFile(write(`${name}.log`, text.replaceAll('\n', ' ')), `${name}.log (readable)`);
    }
    await lens('Back to the original').click();
    await whenActive(/flat-b\.log$/);
    await lens(/^Overview$/).waitFor({ state: 'attached' });
    expect(await page.locator('.tab.active .label-name').allTextContents()).toEqual(['flat-b.log']);
  });
});
