// Loaded into Pawl's process. It logs each shell command that Pawl starts, with its times and all that it prints.
import { subscribe } from 'node:diagnostics_channel';
import fs from 'node:fs';

const log = new URL(import.meta.url).searchParams.get('log');

subscribe('child_process', ({ process: child }) => {
  const start = Date.now();
  child.once('spawn', () => {
    if (!child.spawnargs.includes('/bin/sh')) return;
    const chunks = { stdout: [], stderr: [] };
    for (const name of Object.keys(chunks)) child[name]?.on('data', (chunk) => chunks[name].push(Buffer.from(chunk)));
    child.once('exit', () => {
      const end = Date.now();
      process.once('exit', () => {
        const output = Object.values(chunks).map((all) => Buffer.concat(all).toString());
        const command = child.spawnargs.at(-1);
        fs.appendFileSync(log, `${JSON.stringify({ command, start, end, output: output.join('\n') })}\n`);
      });
    });
  });
});
process.setMaxListeners(0);
