import { createConnection } from 'vscode-languageserver/node';
import { serve } from './server';

// With no transport named, as other editors start it, standard input and output are meant.
const hasTransport = process.argv.some((argument) => /^--(?:stdio|node-ipc|socket|pipe)/.test(argument));
if (!hasTransport) process.argv.push('--stdio');

serve(createConnection());
