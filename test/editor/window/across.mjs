import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { PROJECT_ROOT } from '../../../client/launch/project.mjs';
import { findOverview, whenDrawn } from '../harness/overview.mjs';
import { useSharedWindow } from '../harness/shared-window.mjs';

const NODE = path.join(PROJECT_ROOT, 'docs', 'example', 'case', 'cp-1');
const linesOf = (name) => fs.readFileSync(path.join(NODE, name), 'utf8').split('\n');

describe('across the logs of a case', { timeout: 240_000 }, () => {
  let page, runCommand, goTo;
  useSharedWindow((workbench) => ({ page, runCommand, goTo } = workbench));

  test('a request and a moment are followed', async () => {
    const whenActive = (name) =>
      page.locator('.editor-group-container.active .tab.active', { hasText: name }).waitFor();
    const pick = (label) =>
      page.locator('.quick-input-list .label-name', { hasText: label }).first().dispatchEvent('click');
    async function hoverText(words) {
      const hover = page.locator('.monaco-hover:visible', { hasText: words });
      // A CodeLens that comes late moves the text, which closes the hover.
      const show = async () => {
        await runCommand('Show or Focus Hover');
        return hover.waitFor({ timeout: 4000 }).then(
          () => true,
          () => false,
        );
      };
      await expect.poll(show, { timeout: 40_000 }).toBe(true);
      const text = await hover.innerText();
      await page.keyboard.press('Escape');
      return text;
    }

    await runCommand('API Server Log: Open Example Case');
    await whenDrawn(await findOverview(page));
    await page.locator('.tab', { hasText: 'Overview' }).click({ button: 'middle' });
    await page.locator('.part.sidebar .monaco-list').press('End');
    await page.locator('.monaco-list-row', { hasText: /etcd\.log.*records/ }).click();
    await whenActive('etcd.log');
    await page.locator('.codelens-decoration:visible').first().waitFor();
    await runCommand('View: Toggle Primary Side Bar Visibility');
    await runCommand('View: Focus Active Editor Group');
    await goTo(linesOf('etcd.log').findIndex((line) => line.includes('slow fdatasync')) + 1, 5);
    expect(await hoverText('etcd: slow fdatasync')).toContain('frozen process');

    await runCommand('API Server Log: Go to Same Moment in Another Log…');
    await pick('kube-apiserver.log');
    await whenActive('kube-apiserver.log');

    const lines = linesOf('kube-apiserver.log');
    const header = lines.findIndex((line) => /"Update" .*total time: \d{4}ms/.test(line));
    await goTo(header + 1, lines[header].indexOf('Trace[') + 3);
    await runCommand('Go to Definition');
    await whenActive('audit.log');
    await page
      .locator('.view-line', { hasText: /audit-id:([\w-]+)/.exec(lines[header])[1] })
      .first()
      .waitFor();
    await page.locator('.codelens-decoration:visible').first().waitFor();
    expect(await hoverText('200 OK after')).toContain(`update ${/resource:(\w+)/.exec(lines[header])[1]}`);
    await runCommand('API Server Log: Go to This Request in Another Log');
    await whenActive('kube-apiserver.log');
    await page.locator('[id="status.editor.selection"]', { hasText: `Ln ${header + 1},` }).waitFor();

    await runCommand('API Server Log: Open Filtered View…');
    await pick('One incident…');
    await pick('Storage stall, 5.');
    await whenActive('Storage stall');
    for (const label of ['[apiserver]', '[audit]'])
      await page.locator('.view-line', { hasText: label }).first().waitFor();
  });
});
