// Goes just past each limit in the docs, with a capped heap and a time-out. The command must name the limit, quickly.
// An argument picks limits by their name.
import { spawnSync } from 'node:child_process';
import { LIMITS } from './limits-cases.js';
import { CLI, figure, inScratch, NO_CERTIFICATES, write } from './support.js';

const HEAP_MB = 512;
const TIMEOUT_MS = 120_000;
const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

function pawl(args, cwd, input) {
  const argv = [`--max-old-space-size=${HEAP_MB}`, '--import', REPORT_PEAK, CLI, ...args];
  const env = { ...process.env, ...NO_CERTIFICATES };
  const start = performance.now();
  const ended = spawnSync(process.execPath, argv, { cwd, env, input, encoding: 'utf8', timeout: TIMEOUT_MS });
  const seconds = (performance.now() - start) / 1000;
  const peak = Math.round(/^peak (\d+)$/m.exec(ended.stderr)?.[1] / 1024);
  return { status: ended.status, said: `${ended.stdout}${ended.stderr}`.replace(/\s+/g, ' '), seconds, peak };
}

for (const [name, limit] of Object.entries(LIMITS)) {
  if (!new RegExp(process.argv[2] ?? '').test(name)) continue;
  const { files = {}, prepare, before, args, input, after, says, seconds: most = 3, megabytes = 300 } = limit;
  await inScratch((cwd) => {
    write(cwd, files);
    prepare?.(cwd);
    if (before) pawl(before, cwd);
    const { status, said, seconds, peak } = pawl(args, cwd, input);
    const told = after ? pawl(after, cwd).said : said;
    // Exit 1 is a fault in Pawl, and null a kill at one of the caps.
    const isRefused = status !== 1 && status !== null && says.test(told);
    const fault = isRefused ? '' : `; NOT NAMED, exit ${status}: ${told.slice(-400)}`;
    const detail = `${peak} MB${peak <= megabytes ? '' : `, MISSED at most ${megabytes}`}${fault}`;
    figure(`Past the limit: ${name}`, seconds, ' s', { most, detail });
    if (!isRefused || !(peak <= megabytes)) process.exitCode = 1;
  });
}
