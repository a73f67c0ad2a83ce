// A case in code-server, made of the example's recording. The tests share one editor and run in order.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { EXAMPLE_CASE } from '../../client/launch/project.mjs';
import { tarOf, writeFolder } from '../sources/bundle-layouts';
import { skipWithoutEditor } from './harness/editors.mjs';
import { findOverview, whenDrawn } from './harness/overview.mjs';
import { analyze, sideBarRows } from './harness/side-bar.mjs';
import { openWorkbench } from './harness/workbench.mjs';

/** A first run also installs the editor. */
const SET_UP_TIMEOUT_MS = 8 * 60_000;
const recorded = (name) => fs.readFileSync(path.join(EXAMPLE_CASE, 'cp-1', name));
const FILES = Object.fromEntries(
  ['kube-apiserver.log', 'etcd.log', 'audit.log.gz'].map((name) => [`cp-1/${name}`, recorded(name)]),
);
/** By the name of its tab. */
const TEXTS = {
  'kube-apiserver.log': recorded('kube-apiserver.log').toString(),
  'etcd.log': recorded('etcd.log').toString(),
  'audit.log': gunzipSync(recorded('audit.log.gz')).toString(),
};
/** The recording slows etcd's disk from 08:40:36 on. */
const SLOW_DISK = /Storage stall.*08:40:3[6-9]/;

const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 200 });

describe('a case', { timeout: 240_000 }, () => {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'apiserver-log-case-'));
  const [folder, archive] = [path.join(root, 'export'), path.join(root, 'support.tar.gz')];
  let opening, workbench, page;

  const tabs = () => page.locator('.tab .label-name').allTextContents();
  const rows = (text) => sideBarRows(page, text);

  /** The name of the one log on screen, and the line of its file that the cursor is on. */
  async function cursor() {
    const shown = await page.locator('.tab.active .label-name').allTextContents();
    const name = shown.find((tab) => tab in TEXTS);
    const line = Number((await page.locator('.editor-instance .active-line-number').allTextContents())[0]);
    return { name, text: TEXTS[name]?.split('\n')[line - 1], line };
  }

  async function followEvidenceIntoEachFormat() {
    const stall = rows(SLOW_DISK).first();
    if ((await stall.getAttribute('aria-expanded')) === 'false') await stall.locator('.monaco-tl-twistie').click();
    await rows(/^etcd\.logline/)
      .first()
      .waitFor();
    for (const [incident, name, words] of [
      [SLOW_DISK, 'etcd.log', /08:40:3[6-9].*slow fdatasync/],
      [/^Overload by/, 'audit.log', /"kind":"Event".*sync-agent/],
      [SLOW_DISK, 'kube-apiserver.log', /Trace\[.*\d{4}ms/],
    ]) {
      const labels = await rows(/./).allTextContents();
      const from = labels.findIndex((label) => incident.test(label));
      const label = labels.slice(from).find((text) => text.startsWith(name));
      await rows(label).first().click();
      await eventually(cursor).toMatchObject({ name, text: expect.stringMatching(words) });
      // In a trace, the cursor goes on to the slow step.
      expect((await cursor()).line - Number(/line (\d+)/.exec(label)[1])).toBeOneOf([0, 1, 2, 3, 4, 5]);
    }
  }

  beforeEach(async (context) => {
    if (!opening) {
      writeFolder(folder, FILES);
      fs.writeFileSync(archive, gzipSync(await tarOf(FILES)));
    }
    const file = path.join(folder, 'cp-1', 'kube-apiserver.log');
    opening ??= openWorkbench({ file, viewport: { width: 1600, height: 1000 } });
    workbench = await skipWithoutEditor(context, opening);
    page = workbench.page;
    page.setDefaultTimeout(60_000);
  }, SET_UP_TIMEOUT_MS);

  afterAll(async () => {
    await workbench?.close();
    fs.rmSync(root, { recursive: true, force: true });
  });

  test('is offered for a log with an audit and an etcd log beside it', async () => {
    const offer = page.locator('.notification-toast', { hasText: 'audit.log.gz and etcd.log lie beside' });
    await offer.getByRole('button', { name: 'Analyze Together' }).click();
    await rows(/^Degraded/).waitFor();
    await eventually(() => rows(/records/).count()).toBe(3);
  });

  test('leaves the example and the two commands in the side bar when it is closed', async () => {
    await workbench.runCommand('API Server Log: Close Case');
    await eventually(tabs).toEqual(['kube-apiserver.log']);
    await workbench.runCommand('View: Close All Editors');
    await eventually(() => page.locator('.part.sidebar .welcome-view .monaco-button').allTextContents()).toEqual([
      'Analyze Folder or Archive…',
      'Analyze Log File…',
      'Open Example Case',
    ]);
  });

  test('opens from a folder, and leads from an incident into each format', async () => {
    await analyze(workbench, `${folder}/`, 'A folder…');
    await rows(/^cp-1$/).waitFor();
    await followEvidenceIntoEachFormat();
    expect(await tabs()).toContain('Overview: export');
    await workbench.runCommand('View: Close All Editors');
  });

  test('opens from an archive, and leads into each of its members', async () => {
    await analyze(workbench, archive, 'Archives or log files…');
    await whenDrawn(await findOverview(page, 'support.tar.gz'));
    await followEvidenceIntoEachFormat();
    await page.locator('.editor-instance .squiggly-warning, .editor-instance .squiggly-error').first().waitFor();
  });

  test("leads from the overview's verdict to a member", async () => {
    const panel = await findOverview(page, 'support.tar.gz');
    await panel
      .getByText(/^Show \d+ more$/)
      .first()
      .click();
    await panel.locator('.sentences li', { hasText: 'sync-agent' }).getByText('Evidence').first().click();
    await eventually(cursor).toMatchObject({ name: 'audit.log', text: expect.stringContaining('sync-agent') });
    // The status bar names no language while the overview has the focus.
    await page.locator('.editor-instance[data-mode-id="apiserver-log"]').waitFor();
  });

  test('comes back after a reload, with its overview and its open member', async () => {
    const before = await cursor();
    await workbench.reload();
    await rows(/^Degraded/).waitFor({ timeout: 120_000 });
    await eventually(cursor).toEqual(before);
    await whenDrawn(await findOverview(page, 'support.tar.gz'));
  });
});
