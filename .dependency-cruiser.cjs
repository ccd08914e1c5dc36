// The levels of docs/contributing.md, lowest first.
const levels = [
  ['core', 'system'],
  ['loop-file', 'storage', 'workspace', 'checks', 'agents', 'text'],
  ['run', 'views'],
  ['delivery', 'triggers', 'bundles', 'fleet', 'builder', 'feedback', 'dashboard', 'inspect'],
  ['cli', 'index'],
];
const within = (folders) => `^src/(${folders.join('|')})(/|\\.ts$)`;

const rules = [
  ...levels.map((level, i) => ({
    name: `level-${i + 1}-imports-only-lower-levels`,
    from: { path: within(level) },
    to: { path: within(levels.slice(i).flat()), pathNot: '^src/$1/' },
  })),
  { name: 'on-no-level', from: { path: '^src/', pathNot: within(levels.flat()) }, to: {} },
  { name: 'core-is-pure', from: { path: '^src/core/' }, to: { pathNot: '^src/core/' } },
  {
    name: 'views-render-the-model',
    from: { path: '^src/views/(text|run|state-page|report/sections)\\.ts$|^src/cli/commands/(status|log)\\.ts$' },
    to: { path: '^src/core/(gates|next|budget|loop/|list/)' },
  },
  { name: 'no-cycle', from: { path: '^src/' }, to: { circular: true } },
];

module.exports = {
  options: { tsPreCompilationDeps: true, doNotFollow: 'node_modules' },
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
};
