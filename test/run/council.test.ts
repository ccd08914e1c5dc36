import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { MARK, say, turns } from '../support/sample.ts';

test('after something broke, members get one redacted question and no files, and an empty seat is reported', async () => {
  const files = { '.gitignore': '.env\nkeys/\n', '.env': 'DB=plum-pudding\n', 'keys/one': 'gooseberry-crumble-pie\n' };
  const p = project(files, { variables: { SHOP_KEY: 'rhubarb-tart' } });
  const member = (name) => ({
    command: `cat > ${p.top}/${name}; ls -a > ${p.top}/files; ${say({ advice: `${name} says bisect` })}`,
  });
  const loop = p.loop({
    ...MARK,
    carry: ['.env', 'keys', '$SHOP_KEY'],
    guards: { calm: 'cat .env keys/one; echo $SHOP_KEY smoke; test ! -f fire' },
    council: [member('ann'), member('bob'), { command: 'exit 1' }],
    maker: turns('touch fire', `cat > ${p.top}/brief; rm fire; touch mark`),
  });
  expect(await p.pawl('run', loop, '--yes')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('3: it did not answer'),
  });
  expect(p.read('../ann')).toBe(p.read('../bob'));
  expect(p.read('../ann')).toContain('[redacted] smoke');
  expect(p.read('../ann')).not.toMatch(/plum|gooseberry|rhubarb|bisect/);
  expect(p.read('../files')).not.toMatch(/env|keys|gitignore/);
  expect(p.read('../brief')).toMatch(/ann says bisect\n.*bob says bisect/);
});

test('when a failure comes twice, three members vote blind, and the winner leads the brief', async () => {
  const p = project({});
  const member = (advice, vote) => ({
    command: `q=$(cat); case $q in *"Answer 1"*) echo "$q" > ${p.top}/${advice}; ${say({ vote })};; *) ${say({ advice })};; esac`,
  });
  await p.run({
    ...MARK,
    council: [member('apples', '2'), member('pears', 1), member('quinces', '1')],
    maker: turns('touch a', 'touch b', `cat > ${p.top}/brief; touch mark`),
  });
  expect(p.read('../apples')).toMatch(/pears[\s\S]*quinces/);
  expect(p.read('../apples')).not.toMatch(/apples|Member/);
  expect(p.read('../brief')).toMatch(/2 votes: quinces\n.*1 vote: apples\n.*0 votes: pears/);
});
