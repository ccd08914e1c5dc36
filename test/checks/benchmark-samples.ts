// What each tool prints for two benchmarks, "small" and "large", that take 4 µs and 100 µs or so many times that.
const json = (value) => JSON.stringify(value, null, 2);
const both = (one) => [one('small', 4), one('large', 100)];

export const SAMPLES = {
  hyperfine: `Benchmark 1: ./sum small
  Time (mean ± σ):       4.0 µs ±   0.4 µs    [User: 3.0 µs, System: 1.0 µs]
  Range (min … max):     3.9 µs …   4.1 µs    2 runs

Benchmark 2: ./sum large
  Time (abs ≡):          0.1 ms               [User: 0.9 ms, System: 0.0 ms]`,
  'hyperfine, with its JSON': `Benchmark 1: small\n  Time (mean ± σ): 0.0 ms ± 0.0 ms\n${json({
    results: both((command, us) => ({ command, mean: us / 1e6, exit_codes: [0, 0] })),
  })}`,
  go: `pkg: example.com/ledger
BenchmarkSum/small-2 \t   52053\t      3000 ns/op\t       0 B/op\t       0 allocs/op
BenchmarkSum/small-2 \t   52053\t      5000 ns/op\t       0 B/op\t       0 allocs/op
BenchmarkSum/large-2 \tloading 3 files
    1195\t    100000 ns/op\t 167.51 MB/s\t      99 B/op\t       3 allocs/op
ok  \texample.com/ledger\t0.200s`,
  'go -json': both((name, us) => [`BenchmarkSum/${name}-2 \t`, `  51376\t  ${us}000 ns/op\n`])
    .flat()
    .map((Output) => JSON.stringify({ Action: 'output', Package: 'ledger', Output }))
    .concat('{"Action":"pass","Package":"ledger","Elapsed":0.2}')
    .join('\n'),
  'cargo bench': `test sums::small ... bench:       4,000.00 ns/iter (+/- 24.10)
test sums::large ... bench:     100,000 ns/iter (+/- 755) = 50 MB/s`,
  'cargo bench JSON': both((name, us) => `{ "type": "bench", "name": "${name}", "median": ${us}000 }`).join('\n'),
  criterion: `small                   time:   [3.9936 µs 4.0000 µs 4.1590 µs]
                        change: [-2.0565% -0.2521% +1.6377%] (p = 0.79 > 0.05)
a group with a long name/large
                        time:   [99.820 µs 0.1000 ms 0.1281 ms]
                        thrpt:  [11.137 MiB/s 11.348 MiB/s 11.523 MiB/s]
                 change:
                        time:   [-1.1000% +0.2000% +1.3000%] (p = 0.70 > 0.05)`,
  'cargo criterion': both((id, us) =>
    JSON.stringify({ reason: 'benchmark-complete', id, typical: { estimate: us * 1000, unit: 'ns' } }),
  ).join('\n'),
  pytest: `------------------------ benchmark: 2 tests ------------------------
Name (time in ns)          Min                 Mean            Outliers  OPS (Kops/s)
--------------------------------------------------------------------
test_sum[small]     3,400.0210 (1.0)     4,000.0000 (1.0)         34;55      250.0000 (1.0)
test_sum[large]    71,800.9620 (21.13) 100,000.0000 (>1000.0)       9;8       10.0000 (0.05)
--------------------------------------------------------------------
2 passed in 1.29s`,
  'pytest JSON': json({ benchmarks: both((name, us) => ({ name, stats: { min: 1e-9, mean: us / 1e6 } })) }),
  vitest: ` ✓ ledger.bench.js > sums 315ms
     name               hz     min     max    mean     p75     rme  samples
   · small      250,000.00  0.0034  0.3994  0.0040  0.0035  ±2.16%    13360   fastest
   · large one   10,000.00  0.0679  0.2339  0.1000  0.2056  ±0.61%      247`,
  'vitest JSON': json({
    files: [{ groups: [{ benchmarks: both((name, us) => ({ name, hz: 1e6 / us, mean: us / 1000 })) }] }],
  }),
  tinybench: `┌─────────┬───────────┬──────────────────┬────────────────────────┐
│ (index) │ Task name │ Latency avg (ns) │ Throughput avg (ops/s) │
├─────────┼───────────┼──────────────────┼────────────────────────┤
│ 0       │ 'small'   │ '4000.0 ± 0.52%' │ '286000 ± 0.09%'       │
│ 1       │ 'large'   │ '100000 ± 0.83%' │ '10612 ± 0.72%'        │`,
  'tinybench JSON': json(both((name, us) => ({ name, result: { period: 1, totalTime: 50, mean: us / 1000 } }))),
  'JMH, with decimal commas': `Benchmark                     (size)   Mode  Cnt    Score    Error   Units
Sums.sum                       small   avgt    5    4,000 ±  0,049   us/op
Sums.sum:gc.alloc.rate         small   avgt    5  862,566 ± 42,341  MB/sec
Sums.sum                       large  thrpt        10,000           ops/ms`,
  'JMH JSON': json(
    both((size, score) => ({ benchmark: 'Sums.sum', params: { size }, primaryMetric: { score, scoreUnit: 'us/op' } })),
  ),
  'BenchmarkDotNet, with decimal commas': `WarmupCount=3
| Method  | Size  | Mean         | Error    | Allocated |
|-------- |------ |-------------:|---------:|----------:|
| **Sum** | small |     4,000 μs | 0,036 μs |         - |
| Sum     | large | 100.000,0 ns | 457,0 ns |   1,25 KB |
| Sum     | huge  |           NA |       NA |        NA |`,
  'BenchmarkDotNet JSON': `\uFEFF${json({ Benchmarks: both((Method, us) => ({ Method, Statistics: { Mean: us * 1000 } })) })}`,
  'Google Benchmark': `Benchmark                    Time             CPU   Iterations
BM_Sum/small              4000 ns         3990 ns        47323 items_per_second=1.69615M/s
BM_Sum/large_mean          100 us           91 us            2
BM_Sum/large_stddev       2.01 us         2.01 us            2
BM_Sum_BigO               5.90 N          5.90 N
BM_Sum/large_cv           0.34 %          0.34 %             2 items_per_second=0.34%`,
  'Google Benchmark JSON': json({
    benchmarks: both((name, us) => [
      { name, real_time: us, time_unit: 'us' },
      { name: `${name}_mean`, aggregate_name: 'mean', real_time: us, time_unit: 'us' },
      { name: `${name}_stddev`, aggregate_name: 'stddev', real_time: 0.1, time_unit: 'us' },
    ]).flat(),
  }),
  'lines with units': 'runs: 5\nsmall: 4,000 ns\nlarge: 0.1 ms',
};
