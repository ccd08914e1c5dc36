import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

/** Half of the kills take Pawl's whole process group, as a supervisor's do. */
export const kill = {
  name: 'killed',
  strike(_user, child, random) {
    process.kill(random() < 0.5 ? child.pid : -child.pid, 'SIGKILL');
  },
  // A process that had ended already has its own exit code.
  hasStruck: ({ signal }) => signal === 'SIGKILL',
};

export const fullState = fullDisk('state');
export const fullProject = fullDisk('project');

/**
 * One of the user's folders lies on a small disk, which something else fills to within 0 to 63 blocks. A tmpfs needs
 * none for a folder or a link, as other disks do, so now and then it runs out of inodes instead.
 */
function fullDisk(folder) {
  const disk = ({ top }) => path.join(top, 'disk');
  return {
    name: `${folder} full`,
    prepare(user) {
      const script = `mkdir disk; mount -t tmpfs -o size=32m,nr_inodes=4000 none disk
        mkdir -m 700 disk/files; mount --bind disk/files ${folder}`;
      execFileSync('sh', ['-ec', script], { cwd: user.top });
    },
    strike(user, _child, random) {
      const { bavail, bsize, ffree } = fs.statfsSync(disk(user));
      const room = Math.floor(64 ** (random() ** 2)) - 1;
      const blocks = `dd if=/dev/zero of=blocks bs=${bsize} count=${bavail - room}`;
      const fill = random() < 0.7 ? blocks : `seq ${ffree - room} | xargs touch`;
      // Pawl writes meanwhile, so the disk may be full a little sooner.
      spawnSync('sh', ['-c', `mkdir filler && cd filler && ${fill}`], { cwd: disk(user) });
    },
    hasStruck({ code, stdout, said }) {
      if (code !== 2 || /no run yet|nothing to undo/.test(stdout)) return false;
      assert.match(JSON.parse(stdout).error.message, /disk.* is full/, said);
      return true;
    },
    mend: (user) => fs.rmSync(path.join(disk(user), 'filler'), { force: true, recursive: true }),
    clear: (user) => execFileSync('umount', [folder, 'disk'], { cwd: user.top }),
  };
}
