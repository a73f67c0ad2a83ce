import { randomBytes } from 'node:crypto';
import { Uri, type Webview } from 'vscode';

/** The panel's empty page. Nothing from a log stands in it, and it can load nothing but our script and style sheet. */
export function overviewHtml(webview: Webview, dist: Uri): string {
  const nonce = randomBytes(16).toString('hex');
  const addressOf = (file: string): string => webview.asWebviewUri(Uri.joinPath(dist, file)).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>API Server Log Overview</title>
    <link rel="stylesheet" nonce="${nonce}" href="${addressOf('overview.css')}">
  </head>
  <body>
    <script nonce="${nonce}" src="${addressOf('overview.js')}"></script>
  </body>
</html>`;
}
