// Loaded before a measured script. It writes the process's resource usage to descriptor 3 as it exits.
process.on('exit', () => process.getBuiltinModule('node:fs').writeSync(3, JSON.stringify(process.resourceUsage())));
