const { commands, ViewColumn, window } = require('vscode');

/** It has what the harness knows the overview by, and marks its first frame in the same way. */
const PAGE = `<!doctype html>
<main aria-busy="false"><header class="masthead">Empty</header></main>
<script>requestAnimationFrame(() => performance.mark('drawn'))</script>`;

exports.activate = () =>
  commands.registerCommand('emptyWebview.show', () => {
    const options = { enableScripts: true, retainContextWhenHidden: true };
    window.createWebviewPanel('emptyWebview', 'Empty', ViewColumn.Beside, options).webview.html = PAGE;
  });
