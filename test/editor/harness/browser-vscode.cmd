@node "%~dp0browser-vscode.mjs" %*
