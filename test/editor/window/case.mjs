// A case in code-server, made of the example's recording. The tests run in order.
import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { EXAMPLE_CASE } from '../../../client/launch/project.mjs';
import { tarOf, writeFolder } from '../../sources/bundle-layouts';
import { findOverview, whenDrawn } from '../harness/overview.mjs';
import { analyze, sideBarRows } from '../harness/side-bar.mjs';
import { eventually, useSharedWindow } from '../harness/shared-window.mjs';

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
const SLOW_DISK = /disk.*08:40:3[6-9]/;

describe('a case', { timeout: 240_000 }, () => {
  let folder, archive, workbench, page;
  const write = useSharedWindow(
    async (opened) => {
      ({ page } = workbench = opened);
      archive = write('support.tar.gz', gzipSync(await tarOf(FILES)));
      folder = path.join(path.dirname(archive), 'export');
      writeFolder(folder, FILES);
      await workbench.openFile(path.join(folder, 'cp-1', 'kube-apiserver.log'));
    },
    { width: 1600, height: 1400 },
  );

  const tabs = () => page.locator('.tab .label-name').allTextContents();
  const rows = (text) => sideBarRows(page, text);

  /** The name of the one log on screen, and the line of its file that the cursor is on. */
  async function cursor() {
    const shown = await page.locator('.tab.active .label-name').allTextContents();
    const name = shown.find((tab) => tab in TEXTS);
    const line = Number((await page.locator('.editor-instance .active-line-number').allTextContents())[0]);
    return { name, text: TEXTS[name]?.split('\n')[line - 1], line };
  }

  /** Returns the row's text. */
  async function expand(text) {
    const row = rows(text).first();
    if ((await row.getAttribute('aria-expanded')) === 'false') await row.locator('.monaco-tl-twistie').click();
    return row.textContent();
  }

  /** Expands the nearest row beneath that starts so. */
  async function rowBeneath(parent, start) {
    const find = async () => {
      const labels = await rows(/./).evaluateAll((all) =>
        all.sort((a, b) => a.dataset.index - b.dataset.index).map((row) => [row.textContent, Number(row.ariaLevel)]),
      );
      const from = labels.findIndex(([label]) => label === parent);
      const end = labels.findIndex(([, level], at) => at > from && level <= labels[from][1]);
      return labels.slice(from + 1, end).find(([label]) => label.startsWith(start))?.[0];
    };
    await eventually(find).toBeDefined();
    return expand(await find());
  }

  async function followEvidenceIntoEachFormat() {
    for (const [episode, name, words] of [
      [SLOW_DISK, 'etcd.log', /08:40:3[6-9].*slow fdatasync/],
      [/throttled/i, 'audit.log', /"kind":"Event".*policy-scan/],
      [SLOW_DISK, 'kube-apiserver.log', /Trace\[.*\d{4}ms/],
    ]) {
      const label = await rowBeneath(await rowBeneath(await expand(episode), 'Cause: '), name);
      await rows(label).first().click();
      await eventually(cursor).toMatchObject({ name, text: expect.stringMatching(words) });
      // In a trace, the cursor goes on to the slow step.
      expect((await cursor()).line - Number(/line (\d+)/.exec(label)[1])).toBeOneOf([0, 1, 2, 3, 4, 5]);
    }
  }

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
    for (const rest of await panel.locator('.episodes > .fold').all()) await rest.click();
    await panel.locator('.episode > .fold', { hasText: 'sync-agent' }).click();
    await panel.locator('.story', { hasText: 'sync-agent listed' }).getByText('Evidence').click();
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
