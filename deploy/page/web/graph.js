// Draws the plan, with a box around each node's parts. Only a new plan or width lays it out again.

import { html, setText, svg } from "./dom.js";
import { count, duration, keyOf, percent } from "./figures.js";

const WIDTH = 156;
const HEIGHT = 60;
const MOST_VERTICES = 600;
const SMALLEST_SCALE = 0.75;

/** @param {string} text @param {number} letters */
function shortened(text, letters) {
  const all = [...text];
  return all.length <= letters ? text : `${all.slice(0, letters - 1).join("")}…`;
}

/** @param {Plan} plan @param {string} direction */
function layOut(plan, direction) {
  const headroom = direction === "TB" ? 12 : 0; // For a node's name, above its first part.
  const layout = new dagre.graphlib.Graph({ compound: true });
  layout.setGraph({ rankdir: direction, nodesep: 44, ranksep: direction === "LR" ? 14 : 22, marginx: 6, marginy: 6 + headroom });
  plan.vertices.forEach((vertex, i) => {
    const node = `n${plan.nodes.indexOf(vertex.node)}`;
    layout.setNode(node, {});
    layout.setNode(`v${i}`, { width: WIDTH, height: HEIGHT });
    layout.setParent(`v${i}`, node);
  });
  for (const { from, to } of plan.edges) {
    layout.setEdge(`v${from}`, `v${to}`, { width: 54, height: 16, labelpos: "r", labeloffset: 3 });
  }
  dagre.layout(layout);
  for (const box of plan.nodes.flatMap((_, i) => layout.node(`n${i}`) ?? [])) {
    box.height += headroom;
    box.y -= headroom / 2;
  }
  return layout;
}

/**
 * An edge leaves and enters its boxes along the flow, and turns between ranks, away from other boxes.
 * @param {Edge} edge
 * @param {ReturnType<typeof layOut>} layout
 */
function pathOf({ from, to }, layout) {
  const isDown = layout.graph().rankdir === "TB";
  /** @param {Placed} box @param {number} side */
  const gate = ({ x, y }, side) => isDown ? { x, y: y + side * HEIGHT / 2 } : { x: x + side * WIDTH / 2, y };
  const bends = layout.edge(`v${from}`, `v${to}`).points.slice(1, -1);
  const points = [gate(layout.node(`v${from}`), 1), ...bends, gate(layout.node(`v${to}`), -1)];
  return points.map(({ x, y }, i) => {
    if (i === 0) return `M${x} ${y}`;
    const last = points[i - 1];
    const [midX, midY] = [(last.x + x) / 2, (last.y + y) / 2];
    return isDown ? `C${last.x} ${midY} ${x} ${midY} ${x} ${y}` : `C${midX} ${last.y} ${midX} ${y} ${x} ${y}`;
  }).join("");
}

/**
 * @param {Edge} edge
 * @param {Plan} plan
 * @param {View} view
 */
function isHeldBack(edge, plan, view) {
  const [from, to] = [plan.vertices[edge.from].node, plan.vertices[edge.to].node];
  const stalls = (/** @type {LinkView} */ link) =>
    link.from === from && link.to === to && edge.names.includes(link.stream) && link.held;
  if (from !== to) return view.links.some(stalls);
  return edge.streams.some((id) => (view.streams[id]?.fill ?? 0) >= 0.5);
}

export class Graph {
  /**
   * @param {HTMLElement} holder
   * @param {Plan} plan
   * @param {(vertex: Vertex) => void} choose
   */
  constructor(holder, plan, choose) {
    /** @type {((view: View, parts: Map<string, Part>, chosen: Vertex | null) => void)[]} */
    this.painters = [];
    if (plan.vertices.length > MOST_VERTICES) {
      holder.replaceChildren(html("p", {}, "There are too many parts to draw. They are listed below."));
      return;
    }
    // Across if that fits, and otherwise down.
    let layout = layOut(plan, "LR");
    if (layout.graph().width * SMALLEST_SCALE > holder.clientWidth) layout = layOut(plan, "TB");
    const { width, height } = layout.graph();
    const scale = Math.min(1, Math.max(SMALLEST_SCALE, holder.clientWidth / width));
    const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, orient: "auto" };
    const size = { markerUnits: "userSpaceOnUse", markerWidth: 8, markerHeight: 8 };
    holder.replaceChildren(svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, width: Math.floor(width * scale), height: Math.ceil(height * scale) },
      svg("marker", { ...arrow, ...size }, svg("path", { d: "M0 0L8 4L0 8z" })),
      ...plan.nodes.flatMap((name, i) => layout.node(`n${i}`) ? this.drawNode(name, layout.node(`n${i}`)) : []),
      ...plan.edges.map((edge) => this.drawEdge(edge, plan, layout)),
      ...plan.vertices.map((vertex, i) => this.drawVertex(vertex, layout.node(`v${i}`), choose)),
    ));
  }

  /** @param {string} name @param {Placed} place */
  drawNode(name, { x, y, width, height }) {
    const label = svg("text", { x: x - width / 2 + 7, y: y - height / 2 + 14 });
    const box = svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 8 });
    const group = svg("g", { class: "node" }, box, label);
    this.painters.push((view) => {
      const cores = view.nodes.find((node) => node.name === name)?.cores;
      group.classList.toggle("lost", cores === undefined);
      setText(label, `${shortened(name, 14)} · ${cores === undefined ? "lost" : `${cores.toFixed(2)} cores`}`);
    });
    return group;
  }

  /** @param {Edge} edge @param {Plan} plan @param {ReturnType<typeof layOut>} layout */
  drawEdge(edge, plan, layout) {
    const { x, y } = layout.edge(`v${edge.from}`, `v${edge.to}`);
    const label = svg("text", { x, y: y + 4, "text-anchor": "middle" });
    const path = svg("path", { d: pathOf(edge, layout) });
    const group = svg("g", { class: "edge" }, path, label);
    this.painters.push((view) => {
      const rates = edge.streams.flatMap((id) => view.streams[id]?.rate ?? []);
      setText(label, rates.length > 0 ? `${count(rates.reduce((a, b) => a + b))}/s` : "");
      group.classList.toggle("held", isHeldBack(edge, plan, view));
    });
    return group;
  }

  /** @param {Vertex} vertex @param {Placed} place @param {(vertex: Vertex) => void} choose */
  drawVertex(vertex, { x, y }, choose) {
    const status = svg("text", { x: 9, y: 48, class: "faint" });
    const bar = svg("rect", { class: "bar", x: 3, y: HEIGHT - 7, width: 0, height: 4, rx: 2 });
    const group = svg(
      "g",
      { class: "vertex", transform: `translate(${x - WIDTH / 2} ${y - HEIGHT / 2})`, role: "button", tabindex: 0 },
      svg("title", {}, vertex.name),
      svg("rect", { class: "box", width: WIDTH, height: HEIGHT, rx: 6 }),
      svg("text", { x: 9, y: 18, class: "name" }, shortened(vertex.name, 17)),
      svg("text", { x: 9, y: 33, class: "faint" }, shortened(vertex.type, 20)),
      status,
      bar,
    );
    group.addEventListener("click", () => choose(vertex));
    group.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      choose(vertex);
    });
    this.painters.push((_view, parts, chosen) => {
      const part = parts.get(keyOf(vertex));
      const lag = part?.lag_s === undefined ? "" : ` · lag ${duration(part.lag_s)}`;
      const text = !part ? "" : part.bottleneck ? `bottleneck · ${percent(part.busy)}` : `${percent(part.busy)} busy${lag}`;
      setText(status, text);
      bar.setAttribute("width", `${Math.min(1, part?.busy ?? 0) * (WIDTH - 6)}`);
      group.classList.toggle("bottleneck", part?.bottleneck ?? false);
      group.setAttribute("aria-label", `${vertex.name}, ${vertex.type} on ${vertex.node}, ${text}`);
      group.setAttribute("aria-pressed", `${chosen === vertex}`);
    });
    return group;
  }

  /** @param {View} view @param {Map<string, Part>} parts @param {Vertex | null} chosen */
  paint(view, parts, chosen) {
    for (const painter of this.painters) painter(view, parts, chosen);
  }
}
