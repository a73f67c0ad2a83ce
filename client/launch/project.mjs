import path from 'node:path';

export const PROJECT_ROOT = path.resolve(import.meta.dirname, '..', '..');
export const EXAMPLE_CASE = path.join(PROJECT_ROOT, 'docs', 'example', 'case');
export const EXAMPLE_LOG = path.join(PROJECT_ROOT, 'docs', 'example', 'case', 'cp-1', 'kube-apiserver.log');
