// Rates and estimates, each with its interval.

import { el, svg } from "./dom.js";
import { percent } from "./words.js";

export const range = ({ low, high }) => `${percent(low)} to ${percent(high)}`;
export const rate = (one) => (one.total ? [`${one.count}/${one.total}`, el("small", range(one))] : el("span.soft", "no data"));
export const tile = (name, value, detail) => el("div.card.tile", el("span.soft", name), el("strong", value), el("span.soft", detail));
const share = (value) => (value === null ? "unknown" : percent(value));

/** Where little is known, the range is the figure. */
export function estimateTile(name, one) {
  if (one.value === null) return tile(name, "unknown", "it needs a random sample");
  return one.high - one.low > 0.25 ? tile(name, range(one), `best guess ${percent(one.value)}`) : tile(name, percent(one.value), range(one));
}

export function estimate(one) {
  const bar = svg("svg.interval", { viewBox: "-5 0 110 10", "aria-hidden": "true" },
    svg("rect.whole", { y: 3, width: 100, height: 4, rx: 2 }),
    svg("rect.likely", { x: one.low * 100, y: 2, width: (one.high - one.low) * 100, height: 6, rx: 2 }),
    one.value !== null && svg("circle", { cx: one.value * 100, cy: 5, r: 4.5 }));
  return [bar, share(one.value), el("small", range(one))];
}

export function table(title, note, header, rows, chosen = -1) {
  return el("div.card.stack", el("h3", title), note && el("p.soft", note), el("table",
    el("thead", el("tr", header.map((name) => el("th", { scope: "col" }, name)))),
    el("tbody", rows.map(([first, ...cells], at) => el(at === chosen ? "tr.chosen" : "tr", el("th", { scope: "row" }, first), cells.map((cell) => el("td", [cell])))))));
}
