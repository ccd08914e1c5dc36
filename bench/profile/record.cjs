// Loaded into Pawl. It notes when each child starts and ends, and how long Pawl had been idle by then.
const { ChildProcess } = require('node:child_process');
const fs = require('node:fs');

const marks = [];
const mark = (more) => marks.push({ at: performance.now(), idle: performance.nodeTiming.idleTime, ...more });
const { spawn } = ChildProcess.prototype;

ChildProcess.prototype.spawn = function (options) {
  const id = marks.length;
  mark({ starts: id, command: options.args.join(' ') });
  const result = spawn.call(this, options);
  mark({ isSpawned: true });
  this.once('exit', () => mark({ ends: id }));
  return result;
};

process.on('exit', () => {
  mark({});
  fs.writeFileSync(process.env.BENCH_MARKS, JSON.stringify(marks));
});
