import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { number } from '../../core/metric.ts';
import type { ChartView } from '../data/chart.ts';
import { Card, Trouble } from './parts.tsx';
import { useData } from './requests.ts';

const HEIGHT = 260;

export function Chart({ run, version }: { run: string; version: string }): VNode {
  const { data, error } = useData<ChartView>(`runs/${run}/chart`, version);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => (data && box.current ? mount(data, box.current) : undefined), [data]);
  return (
    <Card title={data ? `Metric: ${data.name}` : 'Metric'} note={data?.caption}>
      <div class="chart" ref={box} role="img" aria-label={data?.caption ?? 'The metric'} />
      <p class="legend dim">
        <span class="ink good">━ best</span>
        <span class="ink good">● sample, promoted</span>
        <span>● sample, not promoted</span>
        {data?.target !== undefined && <span class="ink live">┅ target</span>}
      </p>
      <Trouble error={error} />
    </Card>
  );
}

/** Draws the chart, keeps it fitted and in the page's colours, and returns what takes it away. */
function mount(view: ChartView, box: HTMLElement): () => void {
  const { points, target } = view;
  const values = [...points.flatMap(({ samples }) => samples), ...(target === undefined ? [] : [target])];
  const [least, most] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const axis = { stroke: colour('dim'), ticks: { show: false }, font: '12px system-ui, sans-serif' };
  const widest = (labels: string[] | null): number => 16 + 7 * Math.max(3, ...(labels ?? []).map((one) => one.length));
  const stairs = uPlot.paths.stepped?.({ align: 1 });
  const options: uPlot.Options = {
    width: box.clientWidth,
    height: HEIGHT,
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { time: false, range: [-0.3, points.length - 0.5] },
      y: { range: () => uPlot.rangeNum(least, most, 0.1, true) },
    },
    axes: [
      { ...axis, size: 28, grid: { show: false }, incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000, 50_000] },
      {
        ...axis,
        values: (_, ticks) => ticks.map(number),
        size: (_, labels) => widest(labels),
        grid: { stroke: colour('line'), width: 1 },
      },
    ],
    series: [{}, { stroke: colour('good'), width: 2, paths: stairs, points: { show: false } }],
    hooks: { draw: [(plot) => drawMarks(plot, view)] },
  };
  // One more step, so that the last stair has a tread.
  const bests = [...points, ...points.slice(-1)].map(({ best }) => best);
  const plot = new uPlot(options, [bests.map((_, n) => n), bests], box);
  const fit = (): void => plot.setSize({ width: box.clientWidth, height: HEIGHT });
  const sizes = new ResizeObserver(fit);
  const scheme = matchMedia('(prefers-color-scheme: dark)');
  sizes.observe(box);
  scheme.addEventListener('change', fit);
  return () => {
    sizes.disconnect();
    scheme.removeEventListener('change', fit);
    plot.destroy();
  };
}

/** A series has one value for each attempt, so the samples are drawn by hand. */
function drawMarks(plot: uPlot, { points, target }: ChartView): void {
  const { ctx, bbox } = plot;
  const [promoted, other] = [colour('good')(), colour('dim')()];
  ctx.save();
  if (target !== undefined) {
    ctx.strokeStyle = colour('live')();
    ctx.lineWidth = 1.5 * uPlot.pxRatio;
    ctx.setLineDash([6 * uPlot.pxRatio, 4 * uPlot.pxRatio]);
    ctx.stroke(new Path2D(`M${bbox.left} ${plot.valToPos(target, 'y', true)}h${bbox.width}`));
  }
  ctx.globalAlpha = 0.6;
  const radius = (points.length > 100 ? 1.5 : 3.5) * uPlot.pxRatio;
  for (const [n, { samples, isPromoted }] of points.entries()) {
    ctx.fillStyle = isPromoted ? promoted : other;
    for (const sample of samples) {
      ctx.beginPath();
      ctx.arc(plot.valToPos(n, 'x', true), plot.valToPos(sample, 'y', true), radius, 0, 2 * Math.PI);
      ctx.fill();
    }
  }
  ctx.restore();
}

/** A canvas knows neither variables nor the colour scheme, so an element that is never drawn works the colour out. */
function colour(name: string): () => string {
  return () => {
    document.head.style.color = `var(--${name})`;
    return getComputedStyle(document.head).color;
  };
}
