// The floors of docs/architecture.md, lowest first.
const floors = [
  'core/|system/',
  'contract/|journal/|workspace/|oracle/|agents/',
  'engine/',
  'delivery/|views/|builder/|feedback/|standing/|audit/|archive/|fleet/',
  'cli/|web/|index\\.ts',
];
const path = (some) => `^src/(${some.join('|')})`;

module.exports = {
  options: { tsPreCompilationDeps: true, doNotFollow: 'node_modules' },
  forbidden: [
    ...floors.slice(0, -1).map((floor, i) => ({
      name: `floor-${i + 1}-imports-upwards`,
      severity: 'error',
      from: { path: path([floor]) },
      to: { path: path(floors.slice(i + 1)) },
    })),
    { name: 'on-no-floor', severity: 'error', from: { path: '^src/', pathNot: path(floors) }, to: {} },
    { name: 'core-is-pure', severity: 'error', from: { path: '^src/core/' }, to: { pathNot: '^src/core/' } },
    { name: 'system-knows-no-loops', severity: 'error', from: { path: '^src/system/' }, to: { path: '^src/core/' } },
    { name: 'no-cycle', severity: 'error', from: { path: '^src/' }, to: { circular: true } },
    { name: 'no-folder-cycle', severity: 'error', scope: 'folder', from: { path: '^src/' }, to: { circular: true } },
  ],
};
