// Charts of the whole query, since the page was opened. The server keeps no history.

import { html, setText } from "./dom.js";
import { bytes, count, duration } from "./figures.js";

const SPAN_S = 300;

/** @param {(number | null | undefined)[]} values @param {(a: number, b: number) => number} combine */
function combined(values, combine = (a, b) => a + b) {
  const known = values.flatMap((value) => value ?? []);
  return known.length > 0 ? known.reduce((a, b) => combine(a, b)) : null;
}

/** @type {{title: string, spell: (value: number) => string, of: (view: View) => number | null}[]} */
const MEASURES = [
  {
    title: "Rows in a second",
    spell: count,
    of: (view) => combined(view.parts.map((part) => (part.kind === "source" ? part.rows_out_per_s : null))),
  },
  { title: "Lag", spell: duration, of: (view) => combined(view.parts.map((part) => part.lag_s), Math.max) },
  { title: "CPU, in cores", spell: count, of: (view) => combined(view.nodes.map((node) => node.cores)) },
  { title: "State", spell: bytes, of: (view) => combined(view.parts.map((part) => part.state_bytes)) ?? 0 },
];

/** The colour is read at each drawing, so that it follows light and dark. @param {string} name */
function colour(name) {
  return () => getComputedStyle(document.documentElement).getPropertyValue(name);
}

/** @param {(value: number) => string} spell */
function configuration(spell) {
  const axis = { grid: { color: colour("--line"), drawBorder: false } };
  const ticks = { color: colour("--faint"), maxRotation: 0 };
  const ago = (/** @type {number} */ seconds) => (seconds === 0 ? "now" : duration(-seconds));
  return {
    type: "line",
    data: { datasets: [{ data: [], borderColor: colour("--accent"), borderWidth: 2, pointRadius: 0 }] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      events: [],
      plugins: { legend: { display: false } },
      scales: {
        x: { ...axis, type: "linear", suggestedMin: -60, max: 0, ticks: { ...ticks, stepSize: 60, callback: ago } },
        y: { ...axis, beginAtZero: true, ticks: { ...ticks, maxTicksLimit: 4, callback: spell } },
      },
    },
  };
}

/** Gives a function that adds a view to the charts. @param {HTMLElement} holder */
export function makeCharts(holder) {
  /** @type {{at: number, values: (number | null)[]}[]} */
  let history = [];
  const charts = MEASURES.map(({ title, spell }) => {
    const heading = html("h3", {}, title);
    const canvas = html("canvas", { role: "img", "aria-label": `${title}, over time` });
    holder.append(html("figure", {}, heading, html("div", { class: "canvas" }, canvas)));
    return { heading, chart: new Chart(canvas, configuration(spell)) };
  });
  return (/** @type {View} */ view) => {
    const now = Date.now() / 1000;
    const values = MEASURES.map((measure) => measure.of(view));
    history = [...history.filter(({ at }) => at > now - SPAN_S), { at: now, values }];
    charts.forEach(({ heading, chart }, i) => {
      const value = values[i];
      setText(heading, `${MEASURES[i].title}: ${value === null ? "not known" : MEASURES[i].spell(value)}`);
      chart.data.datasets[0].data = history.map((point) => ({ x: point.at - now, y: point.values[i] }));
      chart.update();
    });
  };
}
