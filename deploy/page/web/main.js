// Asks the server for the query's figures once a second, and shows them.

import { makeCharts } from "./charts.js";
import { byId, setText } from "./dom.js";
import { keyOf } from "./figures.js";
import { Graph } from "./graph.js";
import { makePartsTable, showCheckpoints, showChosen, showRejects, showSample } from "./tables.js";

const INTERVAL_MS = 1000;
const INTERVAL_AFTER_END_MS = 3000;
const RESTART_NOTICE_MS = 300000;

/** @type {{plan: Plan, graph: Graph, fillParts: (parts: Map<string, Part>) => void} | null} */
let drawn = null;
/** @type {View | null} */
let view = null;
/** @type {Vertex | null} */
let chosen = null;
let drawnWidth = 0;
// After an outage the nodes may be running another query.
let mayHaveChanged = true;
let hasEnded = false;
let restarts = 0;
let restartSeenAt = -Infinity;
const addToCharts = makeCharts(byId("charts"));

/** @param {string} path */
async function get(path) {
  // The page's own address may hold a password, which fetch() refuses.
  const url = new URL(`api/${path}`, location.origin + location.pathname);
  const reply = await fetch(url, { signal: AbortSignal.timeout(10000) });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

/** @param {string} state @param {string} trouble @param {boolean} isWell */
function showState(state, trouble, isWell) {
  setText(byId("state"), state);
  byId("state").classList.toggle("wrong", !isWell);
  setText(byId("trouble"), trouble);
  byId("trouble").hidden = trouble === "";
  byId("trouble").classList.toggle("well", isWell);
}

/** @param {string} state @param {string} trouble */
function showOutage(state, trouble, isWell = false) {
  showState(state, `${trouble}${view ? " These are its last figures." : ""}`, isWell);
  setText(byId("verdict"), "");
  document.body.classList.add("stale");
  mayHaveChanged = true;
}

/** @param {Plan} plan */
function draw(plan) {
  drawnWidth = byId("graph").clientWidth;
  drawn = { plan, graph: new Graph(byId("graph"), plan, choose), fillParts: makePartsTable(plan, choose) };
  setText(byId("text"), plan.text);
}

function paint() {
  if (!view || !drawn) return;
  const parts = new Map(view.parts.map((part) => [keyOf(part), part]));
  drawn.graph.paint(view, parts, chosen);
  drawn.fillParts(parts);
  if (chosen) showChosen(chosen, parts.get(keyOf(chosen)));
}

/** @param {Vertex} vertex */
function choose(vertex) {
  chosen = vertex;
  byId("sample").replaceChildren();
  paint();
  byId("chosen").scrollIntoView({ block: "nearest" });
  refreshSample().catch(() => setText(byId("sample-note"), "Its rows cannot be fetched."));
}

async function refreshSample() {
  const vertex = chosen;
  if (!vertex) return;
  /** @type {{node: string, sample: Sample}[]} */
  const answers = await get(`sample/${vertex.step}`);
  const own = answers.find(({ node }) => node === vertex.node);
  if (own && vertex === chosen) showSample(own.sample);
}

// A script has only its sources and sinks until they have all been sampled.
async function refreshPlan() {
  if (drawn?.plan.is_final && !mayHaveChanged) return;
  /** @type {{plan: Plan}[]} */
  const answers = await get("plan");
  const plan = (answers.find((answer) => answer.plan.is_final) ?? answers[0])?.plan;
  if (!plan) return;
  mayHaveChanged = false;
  if (JSON.stringify(plan) === JSON.stringify(drawn?.plan)) return;
  chosen = null;
  byId("chosen").hidden = true;
  draw(plan);
}

/** @param {View} latest */
function restartNotices({ checkpoints }) {
  if (checkpoints && checkpoints.restarts > restarts) restartSeenAt = performance.now();
  restarts = checkpoints?.restarts ?? restarts;
  if (restarts === 0 || performance.now() > restartSeenAt + RESTART_NOTICE_MS) return [];
  return ["A node was lost, and the query went on from its last checkpoint. Its log says why."];
}

/** @param {View} latest */
async function show(latest) {
  const lost = latest.nodes.filter((node) => node.trouble !== undefined);
  if (lost.length === latest.nodes.length) {
    return showOutage("Not answering", "No node answers: the query has ended, or cannot be reached.");
  }
  await refreshPlan();
  view = latest;
  document.body.classList.remove("stale");
  const running = latest.nodes.filter((node) => node.state === "running").length;
  const trouble = [...lost.map((node) => `Node ${node.name} is lost: ${node.trouble}.`), ...restartNotices(latest)].join("\n");
  showState(`${running} of ${latest.nodes.length} nodes running`, trouble, lost.length === 0);
  document.title = `${latest.query} · Swell`;
  setText(byId("query"), latest.query);
  setText(byId("verdict"), latest.verdict);
  byId("verdict").classList.toggle("wrong", latest.verdict.startsWith("The bottleneck"));
  paint();
  addToCharts(latest);
  showRejects(latest.rejects);
  if (latest.checkpoints || lost.length === 0) showCheckpoints(latest.checkpoints);
  await refreshSample();
}

/** @param {Ending} ending */
function showEnding({ ended, error }) {
  if (ended === "failed") return showOutage("Failed", `The query has ended with an error: ${error}.`);
  showOutage("Ended", ended === "ok" ? "The query has ended." : "The query was interrupted, and has ended.", true);
}

async function poll() {
  try {
    /** @type {View | Ending} */
    const answer = await get("view");
    hasEnded = "ended" in answer;
    await ("ended" in answer ? showEnding(answer) : show(answer));
  } catch (error) {
    if (!hasEnded) showOutage("Not answering", `The query has ended, or cannot be reached (${error}).`);
  }
  // A supervisor may start it again.
  setTimeout(poll, hasEnded ? INTERVAL_AFTER_END_MS : INTERVAL_MS);
}

addEventListener("resize", () => {
  if (!drawn || Math.abs(byId("graph").clientWidth - drawnWidth) < 40) return;
  draw(drawn.plan);
  paint();
});
poll();
