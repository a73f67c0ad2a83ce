// The suite shares its process with the extension, so it sees the children that the extension starts, and no others.
import { subscribe } from 'node:diagnostics_channel';
import { join, relative } from 'node:path';

const SERVER = join(process.env.PROJECT_ROOT, 'dist', 'server.js');
const children = [];
subscribe('child_process', ({ process: child }) => children.push(child));

/** Every language server so far, oldest first. */
export const startedServers = () =>
  children.filter((child) => child.spawnargs?.some((argument) => relative(SERVER, argument || '.') === ''));
