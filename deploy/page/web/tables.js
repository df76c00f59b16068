// The page's tables and lists.

import { byId, html, setChildren, setFigures, setText } from "./dom.js";
import { bytes, count, duration, figuresOf, keyOf } from "./figures.js";

/** @type {(keyof ReturnType<figuresOf>)[]} */
const COLUMNS = ["Busy", "In/s", "Out/s", "Lag", "Backlog", "State", "Latency p99", "Bad", "Late"];

/**
 * Gives a function that fills in the figures. The buttons stay, so the keyboard keeps its place.
 * @param {Plan} plan
 * @param {(vertex: Vertex) => void} choose
 */
export function makePartsTable(plan, choose) {
  const rows = plan.vertices.map((vertex) => {
    const button = html("button", { type: "button" }, vertex.name);
    button.addEventListener("click", () => choose(vertex));
    const cells = COLUMNS.map(() => html("td"));
    return { vertex, cells, row: html("tr", {}, html("td", {}, button), html("td", {}, vertex.node), ...cells) };
  });
  const heads = ["Part", "Node", ...COLUMNS].map((name) => html("th", { scope: "col" }, name));
  byId("parts").replaceChildren(html("table", {}, html("tr", {}, ...heads), ...rows.map(({ row }) => row)));
  return (/** @type {Map<string, Part>} */ parts) => {
    for (const { vertex, cells, row } of rows) {
      const part = parts.get(keyOf(vertex));
      const figures = part && figuresOf(part);
      COLUMNS.forEach((name, i) => setText(cells[i], figures?.[name] ?? ""));
      row.classList.toggle("bottleneck", part?.bottleneck ?? false);
    }
  };
}

/** @param {Vertex} vertex @param {Part | undefined} part */
export function showChosen(vertex, part) {
  byId("chosen").hidden = false;
  setText(byId("chosen-title"), `${vertex.name}: ${vertex.type} on ${vertex.node}`);
  setText(byId("chosen-detail"), vertex.detail + (vertex.keeps && ` (keeps ${vertex.keeps})`));
  const watermark = part?.watermark_s === undefined ? "" : new Date(1000 * part.watermark_s).toISOString();
  setFigures(byId("chosen-figures"), { ...(part && figuresOf(part)), Watermark: watermark });
}

/** @param {Sample} sample */
export function showSample({ columns, rows, changes }) {
  const used = columns.filter((column) => column.used);
  const heads = used.map(({ name, type }) => html("th", { scope: "col" }, name, html("small", {}, type)));
  const lines = rows.map((row) => html(
    "tr",
    {},
    ...(changes ? [html("td", {}, row.delete ? "delete" : "insert")] : []),
    ...row.cells.map((cell) => (cell === null ? html("td", { class: "null" }, "null") : html("td", { title: cell }, cell))),
  ));
  if (changes) heads.unshift(html("th", { scope: "col" }, "change"));
  setChildren(byId("sample"), [html("table", {}, html("tr", {}, ...heads), ...lines)]);
  const unused = columns.filter((column) => !column.used).map(({ name, type }) => `${name} (${type})`);
  const notes = [
    rows.length === 0 ? "No row has come yet." : "",
    unused.length > 0 ? `Nothing reads ${unused.join(", ")}.` : "",
  ];
  setText(byId("sample-note"), notes.join(" ").trim());
}

/** @param {Reject[]} rejects */
export function showRejects(rejects) {
  const items = rejects.map(({ part, kind, reason, row }) => html(
    "li",
    {},
    html("strong", { class: "wrong" }, `${kind === "late" ? "Late" : "Bad"} in ${part}: `),
    reason,
    html("p", { class: "code" }, row),
  ));
  setChildren(byId("rejects"), items.length > 0 ? items : [html("li", {}, "There have been none.")]);
}

/** @param {Checkpoints | null} checkpoints */
export function showCheckpoints(checkpoints) {
  const has = (checkpoints?.completed ?? 0) > 0;
  setFigures(byId("checkpoints"), checkpoints === null ? { Completed: "None: they need --state" } : {
    Completed: count(checkpoints.completed),
    "Age of the last": duration(checkpoints.age_seconds),
    "It wrote": has ? bytes(checkpoints.last_bytes) : "",
    "It took": has ? duration(checkpoints.last_seconds) : "",
    Restarts: count(checkpoints.restarts),
  });
}
