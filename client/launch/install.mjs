// This runs before node_modules exists, so it and all that it imports use only Node's built-in modules.
import { ensureDependencies } from './dependencies.mjs';
import { reportFailure } from './failure.mjs';

await ensureDependencies().catch(reportFailure);
