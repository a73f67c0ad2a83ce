import { pathToFileURL } from 'node:url';

/**
 * The address of a code-server window that has no folder open and acts on the given paths.
 * @param {string} origin
 * @param {{ openFile?: string, extensionDevelopmentPath?: string, extensionTestsPath?: string }} paths
 */
export function workbenchAddress(origin, paths) {
  // With any authority but the server's own, a file opens but extensions cannot act on it.
  const { host } = new URL(origin);
  const payload = Object.entries(paths).map(([key, file]) => [
    key,
    `vscode-remote://${host}${pathToFileURL(file).pathname}`,
  ]);
  const query = new URLSearchParams({ ew: 'true', payload: JSON.stringify(payload) });
  return `${origin}/?${query.toString().replaceAll('%2F', '/')}`;
}
