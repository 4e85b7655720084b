import uPlot from "../third_party/uplot/uplot.js";
import { compact, localTime, utcTime } from "../lib/format.js";
import { theme } from "../lib/theme.js";
import { html, useEffect, useRef, useState } from "../lib/view.js";
import { timeStyle } from "./time.js";

const HEIGHT = 150;

// One wait for a lock puts p99 a thousand times above the median, so latency is drawn on a logarithmic axis.
const wholeDecades = (_chart, least, most) => [
  10 ** Math.floor(Math.log10(least || 1)),
  10 ** (Math.floor(Math.log10(most || 1)) + 1),
];
const MILLISECOND_DECADES = {
  size: 54,
  splits: (_chart, _axis, least, most) => [0.01, 0.1, 1, 10, 100, 1e3, 1e4, 1e5].filter((ms) => ms >= least && ms <= most),
  filter: (_chart, ticks) => ticks,
  values: (_chart, ticks) => ticks.map((ms) => (ms < 1000 ? `${ms} ms` : `${ms / 1000} s`)),
};

/**
 * Draws samples of {time, ...} with time in seconds. Each series is {name, label, tone}. `seconds` is the longest span
 * of a live chart, and `steps` draws counts, which jump. The legend shows the last sample, or the one pointed at.
 */
export function Chart({ label, series, samples, format, seconds, steps, logarithmic }) {
  const holder = useRef();
  const plot = useRef();
  const [pointed, setPointed] = useState(null);
  const utc = timeStyle.use() === "utc";
  const look = theme.use();

  useEffect(() => {
    const element = holder.current;
    plot.current = new uPlot(options({ element, series, seconds, steps, logarithmic, utc, setPointed }), [], element);
    const resizes = new ResizeObserver(() => plot.current.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizes.observe(element);
    return () => {
      resizes.disconnect();
      plot.current.destroy();
    };
  }, [utc, look]);
  useEffect(() => {
    plot.current.setData([
      samples.map((sample) => sample.time),
      ...series.map(({ name }) => samples.map((sample) => (logarithmic && !sample[name] ? null : (sample[name] ?? null)))),
    ]);
  }, [samples, utc, look]);

  const shown = samples[pointed] ?? samples.at(-1);
  return html`<div class="chart">
    <dl class="legend">${series.map(({ name, label, tone }) => html`<div><dt><i class="swatch ${tone}" />${label}</dt><dd>${format(shown?.[name])}</dd></div>`)}</dl>
    <div class="plot" ref=${holder} role="img" aria-label=${label} style=${{ height: `${HEIGHT}px` }} />
  </div>`;
}

function options({ element, series, seconds, steps, logarithmic, utc, setPointed }) {
  const color =
    (tone, alpha = "") =>
    () =>
      getComputedStyle(element).getPropertyValue(`--${tone}`).trim() + alpha;
  const axis = {
    stroke: () => getComputedStyle(element).color,
    font: `11px ${getComputedStyle(element).fontFamily}`,
    ticks: { show: false },
    gap: 6,
  };
  function times(chart, ticks, _axis, _space, step) {
    const days = chart.scales.x.max - chart.scales.x.min > 86400;
    const [from, to] = step >= 86400 ? [0, 10] : days ? [5, 16] : step >= 60 ? [11, 16] : [11, 19];
    return ticks.map((tick) => (step < 1 && tick % 1 ? "" : (utc ? utcTime : localTime)(tick * 1000).slice(from, to)));
  }
  // A live chart starts half a minute wide, and widens as it fills.
  const liveRange = (_chart, first, last) =>
    last == null ? [null, null] : [Math.max(last - seconds, Math.min(first, last - 30)), last];
  return {
    width: element.clientWidth,
    height: HEIGHT,
    padding: [8, 22, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { size: 6 } },
    hooks: { setCursor: [(chart) => setPointed(chart.cursor.idx)] },
    scales: {
      x: seconds ? { range: (chart) => liveRange(chart, chart.data[0]?.[0], chart.data[0]?.at(-1)) } : {},
      y: logarithmic
        ? { distr: 3, range: wholeDecades }
        : { range: (_chart, least, most) => [Math.min(0, least), Math.max(1, most * 1.15)] },
    },
    axes: [
      { ...axis, size: 24, space: 80, grid: { show: false }, values: times },
      {
        ...axis,
        size: 42,
        space: 28,
        grid: { stroke: color("grid"), width: 1 },
        values: (_chart, ticks) => ticks.map(compact),
        ...(logarithmic && MILLISECOND_DECADES),
      },
    ],
    series: [
      {},
      ...series.map(({ tone }, i) => ({
        stroke: color(tone),
        fill: i === 0 ? color(tone, "1f") : undefined,
        width: 1.5,
        points: { show: false },
        paths: steps ? uPlot.paths.stepped({ align: 1 }) : uPlot.paths.linear(),
      })),
    ],
  };
}
