import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { provide } from '../../src/workspace/dependencies.ts';
import { temporary } from '../support/folder.ts';

test.each([
  ['clones', 'shift; exec /bin/cp -R "$@"'],
  ['fails half way', 'mkdir "$3"; exit 1'],
])("on a Mac whose cp %s, a dependency's copy leads into its own project", async (_name, cp) => {
  const root = temporary({ 'lib/a.js': '', 'node_modules/b/b.js': 'b', 'node_modules/.cache/old': '' });
  fs.symlinkSync(`${root}/lib`, `${root}/node_modules/lib`);
  const dir = temporary({ 'bin/cp': `#!/bin/sh\necho "$1" > "$0.flags"; ${cp}\n` });
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  vi.stubEnv('PATH', `${dir}/bin:${process.env.PATH}`);
  onTestFinished(() => {
    Object.defineProperty(process, 'platform', { value: platform });
    vi.unstubAllEnvs();
  });

  await provide(dir, [{ root, path: 'node_modules' }], `${dir}/ledger`, true);
  const read = (file) => fs.readFileSync(`${dir}/${file}`, 'utf8');
  expect([read('bin/cp.flags'), read('node_modules/b/b.js')]).toEqual(['-cR\n', 'b']);
  expect(fs.readdirSync(`${dir}/node_modules`)).toEqual(['b', 'lib']);
  expect(fs.readlinkSync(`${dir}/node_modules/lib`)).toBe('../lib');
});
