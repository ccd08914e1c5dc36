import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { number } from '../../core/metric.ts';
import type { ChartView, Point } from '../data/chart.ts';
import { Card, Trouble } from './parts.tsx';
import { useData } from './requests.ts';

const HEIGHT = 300;
const TOP = 40;
/** Below the values: the row of attempts with no score, their numbers, and the axis's name. */
const BELOW = { values: 66, unscored: 50, numbers: 24, name: 6 };
/** With more, the list of attempts is the way by keyboard. */
const MAX_TAB_STOPS = 30;

/** Each kind of point has a shape as well as a colour. */
const MARKS: Record<string, [tone: string, shape: string, meaning: string]> = {
  baseline: ['text', '◆', 'the baseline'],
  promoted: ['good', '●', 'promoted'],
  'no-gain': ['plain', '○', 'no clear gain'],
  regressed: ['bad', '✕', 'regressed'],
  unconfirmed: ['warn', '△', 'did not hold up'],
  'refused gain': ['warn', '■', 'a gain, refused for another reason'],
  rejected: ['warn', '□', 'rejected'],
  repeat: ['plain', '=', 'nothing new'],
  error: ['bad', '!', 'error'],
};

export function Chart({ run, version }: { run: string; version: string }): VNode {
  const { data, error } = useData<ChartView>(`runs/${run}/chart`, version);
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const sizes = new ResizeObserver(() => setWidth(box.current?.clientWidth ?? 0));
    if (box.current) sizes.observe(box.current);
    return () => sizes.disconnect();
  }, []);
  const points = data?.points ?? [];
  const marks = Object.entries(MARKS).filter(([kind]) => points.some((point) => point.kind === kind));
  return (
    <Card title={data?.name ?? 'Metric'} note={data?.caption}>
      <div class="chart" ref={box}>
        {data && width > 0 && <Plot run={run} view={data} width={width} />}
      </div>
      <p class="legend dim">
        {marks.map(([kind, [tone, shape, meaning]]) => (
          <span key={kind} class={`ink ${tone}`}>{`${shape} ${meaning}`}</span>
        ))}
        <span class="ink good">━ best</span>
        {points.some(({ value }) => value && value.most > value.least) && (
          <span>Bars and the band are noise: from the least sample to the most.</span>
        )}
      </p>
      <Trouble error={error} />
    </Card>
  );
}

function Plot({ run, view, width }: { run: string; view: ChartView; width: number }): VNode {
  const { points, range, target, axis, caption } = view;
  const [least, most] = range;
  const values = ticksIn(least, most, 5);
  const left = Math.max(58, 14 + 7 * Math.max(...values.map((value) => number(value).length)));
  const bottom = HEIGHT - BELOW.values;
  const last = points.at(-1)?.n ?? 0;
  const x = (n: number): number => left + ((n + 0.5) / (last + 1)) * (width - left);
  const y = (value: number): number =>
    bottom - Math.min(1, Math.max(0, (value - least) / (most - least))) * (bottom - TOP);
  const treadOf = (i: number): [number, number] => [
    x(points[i]?.n ?? 0),
    i + 1 < points.length ? x(points[i + 1]?.n ?? 0) : width,
  ];
  const stairs = points.map(({ best }, i) => `${i ? 'L' : 'M'}${treadOf(i)[0]} ${y(best.median)}H${treadOf(i)[1]}`);
  const band = points.map(
    ({ best }, i) => `M${treadOf(i)[0]} ${y(best.least)}H${treadOf(i)[1]}V${y(best.most)}H${treadOf(i)[0]}Z`,
  );
  const first = points[0]?.value?.median ?? 0;
  // Two labels that would meet go to either side of their lines.
  const isTargetBelow = target !== undefined && y(target) >= y(first);
  // A run moves from the baseline to the target, so each label stands at the end that the points leave free.
  const level = (name: string, value: number, isBelow: boolean, anchor: 'start' | 'end'): VNode => (
    <g class={name}>
      <path class="level" d={`M${left} ${y(value)}H${width}`} />
      <text x={anchor === 'start' ? left : width} y={y(value) + (isBelow ? 14 : -6)} text-anchor={anchor}>
        {`${name} ${number(value)}`}
      </text>
    </g>
  );
  return (
    <svg width={width} height={HEIGHT} aria-label={caption} class={points.length > 60 ? 'dense' : ''}>
      <text y={12}>{axis}</text>
      {values.map((value) => (
        <g key={value}>
          <path class="rule" d={`M${left} ${y(value)}H${width}`} />
          <text x={left - 8} y={y(value) + 4} text-anchor="end">
            {number(value)}
          </text>
        </g>
      ))}
      {points.some(({ value }) => !value) && <text y={HEIGHT - BELOW.unscored + 4}>no score</text>}
      {ticksIn(0, last, Math.min(last, width / 70))
        .filter(Number.isInteger)
        .map((n) => (
          <text key={n} x={x(n)} y={HEIGHT - BELOW.numbers} text-anchor="middle">
            {n}
          </text>
        ))}
      <text x={(left + width) / 2} y={HEIGHT - BELOW.name} text-anchor="middle">
        attempt
      </text>
      <path class="band" d={band.join('')} />
      {level('baseline', first, target !== undefined && !isTargetBelow, 'end')}
      {target !== undefined && level('target', target, isTargetBelow, 'start')}
      <path class="stairs" d={stairs.join('')} />
      {points.map((point) => (
        <a
          key={point.n}
          href={`#/${run}/${point.n}`}
          aria-label={point.text}
          tabindex={points.length > MAX_TAB_STOPS ? -1 : 0}
        >
          <title>{point.text}</title>
          <Mark point={point} range={range} x={x(point.n)} y={y} />
        </a>
      ))}
    </svg>
  );
}

/** An outlier stands at the edge, with its value. */
function Mark({ point, range, x, y }: { point: Point; range: number[]; x: number; y(value: number): number }): VNode {
  const { kind, value } = point;
  const [tone, shape] = MARKS[kind] ?? [];
  const [least = 0, most = 0] = range;
  const at = value ? y(value.median) : HEIGHT - BELOW.unscored;
  const arrow = value && (value.median > most ? '↑' : value.median < least ? '↓' : '');
  return (
    <g class={`mark ${tone}`}>
      <circle cx={x} cy={at} r={12} />
      {value && <path d={`M${x} ${y(value.least)}V${y(value.most)}`} />}
      <text class="shape" x={x} y={at} text-anchor="middle" dominant-baseline="central">
        {shape}
      </text>
      {arrow && <text class="beyond" x={x} y={at - 11} text-anchor="middle">{`${arrow} ${number(value.median)}`}</text>}
    </g>
  );
}

/** Round values between two, about so many. */
function ticksIn(least: number, most: number, wanted: number): number[] {
  if (most <= least) return [least];
  const rough = (most - least) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(least / step);
  return Array.from({ length: Math.floor(most / step) - first + 1 }, (_, i) => (first + i) * step || 0);
}
