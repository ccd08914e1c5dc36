import { project } from '../../support/project.ts';
import { say } from '../../support/sample.ts';

export const FILES = {
  'README.md': 'The port is 8080.\n',
  'docs/other.md': 'More.\n',
  'config.ini': 'port=8080\nretries=3\n',
};

export const claim = (text, run = undefined, fail = undefined) => ({
  text,
  where: 'README.md:1',
  probe: run && { run, fail },
});
export const PORT = claim('The port is 8080', 'cat config.ini', { missing: '^port=8080$' });
export const RETRIES = claim('It retries 5 times', 'grep -q retries=5 config.ini');

export const verdictsOf = (run) => run.claims?.map(({ verdict }) => verdict) ?? run.error;

/** A project whose `audit` has a maker propose the same claims in every round. */
export function audited(files = FILES, options = {}) {
  const p = project(files, options);
  const audit = (claims, keys = {}, more = {}) => {
    const maker = { command: say({ claims }) };
    return p.run({ goal: 'Check the claims', audit: { subject: ['**/*.md'], ...keys }, maker, ...more });
  };
  return { ...p, audit };
}
