// How figures are written. One that is not known is empty.

/** @typedef {number | null | undefined} Figure */

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/**
 * @param {Figure} value
 * @param {[number, string][]} units The size and the name of each, from the smallest.
 */
function inUnits(value, units) {
  if (value === null || value === undefined) return "";
  const [size, name] = units.findLast(([each]) => Math.abs(value) >= each * 0.9995) ?? units[0];
  return threeDigits.format(Math.round((value / size) * 100) / 100) + name;
}

/** @param {Figure} value */
export function count(value) {
  return inUnits(value, [[1, ""], [1e3, " k"], [1e6, " M"], [1e9, " G"], [1e12, " T"]]);
}

/** @param {Figure} value */
export function bytes(value) {
  return inUnits(value, [[1, " B"], [2 ** 10, " KiB"], [2 ** 20, " MiB"], [2 ** 30, " GiB"]]);
}

/** @param {Figure} seconds */
export function duration(seconds) {
  return inUnits(seconds, [[1e-3, " ms"], [1, " s"], [60, " min"], [3600, " h"], [86400, " d"]]);
}

/** @param {number} share */
export function percent(share) {
  return `${Math.round(100 * share)}%`;
}

/** @param {Identity} part */
export function keyOf(part) {
  return JSON.stringify([part.kind, part.name, part.node]);
}

/** @param {Part} part */
export function figuresOf(part) {
  return {
    Busy: percent(part.busy),
    "In/s": count(part.rows_in_per_s),
    "Out/s": count(part.rows_out_per_s),
    Lag: duration(part.lag_s),
    Backlog: part.backlog_rows === undefined ? bytes(part.backlog_bytes) : `${count(part.backlog_rows)} row${part.backlog_rows === 1 ? "" : "s"}`,
    State: bytes(part.state_bytes),
    "Latency p99": duration(part.p99_s),
    Rows: count(part.rows),
    Bad: count(part.bad || null),
    Late: count(part.late || null),
  };
}
