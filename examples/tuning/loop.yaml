goal: Tune Shell sort's gaps so that it makes fewer comparisons
metric: { run: node bench.js, name: comparisons, direction: lower, target: 13400, min-delta: 20 }
guards:
  sorts: node --test test/sort.test.js
holdouts:
  large: { run: node --test holdout/large.test.js, files: [holdout] }
scope:
  edit: [src/gaps.json]
# A blind search stands in for a model, so this runs with no key. For a real agent, write: maker: claude
maker:
  command: node search.js
budget: { attempts: 40 }
