// What only a real window shows. Starting one is most of a test's time, so these groups share it and run in this order.
import { afterAll } from 'vitest';
import { closeSharedWindow } from './harness/shared-window.mjs';
import './window/first-use.mjs';
import './window/answer-first.mjs';
import './window/across.mjs';
import './window/case.mjs';
import './window/changing-case.mjs';
import './window/in-use.mjs';
import './window/overview.mjs';

afterAll(closeSharedWindow);
