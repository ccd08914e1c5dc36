import { expect } from 'vitest';
import { hosted } from '../support/github.ts';
import { needs } from '../support/needs.ts';
import { project } from '../support/project.ts';
import { MARK } from '../support/sample.ts';

needs('gh')('a pull request that a workflow may not open names the setting, and opens once that is on', async () => {
  const p = project({ notes: '' });
  const { routes, path, pulls } = await hosted(p);
  const create = routes[`POST ${path}`];
  const message = 'GitHub Actions is not permitted to create or approve pull requests.';
  routes[`POST ${path}`] = { status: 403, json: { message } };
  const { error } = await p.run({ ...MARK, from: 'origin/main', deliver: 'pr', maker: { command: 'touch mark' } });
  expect(error.hint).toContain('"Allow GitHub Actions to create and approve pull requests"');
  routes[`POST ${path}`] = create;
  await p.json('resume');
  expect(pulls).toHaveLength(1);
});
